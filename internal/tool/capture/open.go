package capture

import (
	"errors"
	"fmt"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report"
)

// A recorder is the tool that saves launches.
type recorder struct {
	env      *job.Environment
	launches options.Launches
	counts   map[string]uint64     // of launches, by kernel
	seen     map[finding.Site]bool // the findings of earlier launches
	// Launches that are chosen by number and launches with findings have separate quotas, so that neither kind can
	// crowd out the other.
	numbered, faulty quota
	saved, leftOut   int
}

// A quota is how many more captures may be written, and how many bytes of memory they may hold.
type quota struct {
	count int
	bytes uint64
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	o := &env.Options.Capture
	if o.Dir == "" {
		return nil, nil
	}
	r := &recorder{env: env, launches: o.Launches(), counts: map[string]uint64{}, seen: map[finding.Site]bool{}}
	r.numbered.count, r.numbered.bytes = o.Limit()
	r.faulty = r.numbered
	return r, nil
}

// Run implements job.Tool. Whether a launch has findings is known only after it has run, so the snapshot is taken
// first, and dropped if it is not needed.
func (r *recorder) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	name := j.Kernel.Name
	if pattern := r.env.Options.Capture.Kernels; pattern != nil && !pattern.MatchString(name) {
		return next(j)
	}
	r.counts[name]++
	numbered := r.launches.Has(r.counts[name])
	if !numbered && !r.launches.Findings {
		return next(j)
	}
	states, err := j.Kernel.Variables()
	if err != nil {
		return kernel.Result{}, err
	}
	recorded := *j
	snapshot, launch := Take(j, max(r.numbered.bytes, r.faulty.bytes))
	recorded.Launch = launch
	result, err := next(&recorded)
	faulty := r.launches.Findings && (r.noteSites(result.Findings) || err != nil)
	switch {
	case faulty:
		r.save(newRecord(j, snapshot, states, r.env), &r.faulty)
	case numbered:
		r.save(newRecord(j, snapshot, states, r.env), &r.numbered)
	}
	return result, err
}

// noteSites remembers findings, and reports whether any of them is new.
func (r *recorder) noteSites(findings []finding.Finding) bool {
	before := len(r.seen)
	for i := range findings {
		r.seen[findings[i].Site()] = true
	}
	return len(r.seen) > before
}

// save writes a capture if the quota has room for it, and tells the user either way.
func (r *recorder) save(saved *record, left *quota) {
	saved.Launch = r.counts[saved.Kernel]
	size := uint64(0)
	for _, block := range saved.Blocks {
		size += uint64(len(block.Bytes) + len(block.Shadow))
	}
	var path string
	var err error
	switch {
	case left.count == 0:
		err = errors.New("there are as many captures as --capture-limit allows")
	case saved.tooLarge || size > left.bytes:
		err = errors.New("its memory is more than --capture-size has left")
	default:
		name := fmt.Sprintf("%s-%d", saved.Kernel, saved.Launch)
		path, err = report.CreateFile(r.env.Options.Capture.Dir, name, options.CaptureExtension, saved.write)
	}
	if err == nil {
		r.saved++
		left.count--
		left.bytes -= size
		r.env.Reporter.Note(fmt.Sprintf("launch %d of '%s' is captured in %s",
			saved.Launch, saved.Kernel, r.env.Reporter.Path(path)))
		return
	}
	r.leftOut++
	if r.leftOut <= maxNotices {
		r.env.Reporter.Note(fmt.Sprintf("launch %d of '%s' is not captured: %v", saved.Launch, saved.Kernel, err))
	}
}

// maxNotices is how many launches are named as left out. Further ones are only counted.
const maxNotices = 3

// Close implements job.Tool. It says how many launches were captured, unless all were.
func (r *recorder) Close() {
	launches := uint64(0)
	for _, count := range r.counts {
		launches += count
	}
	switch {
	case r.leftOut > 0:
		r.env.Reporter.Note(fmt.Sprintf("captured %d of the %d launches that were chosen", r.saved, r.saved+r.leftOut))
	case launches == 0 && r.env.Options.Capture.Kernels != nil:
		r.env.Reporter.Note("nothing is captured, as no launch was of a kernel that --capture-kernels matches")
	case uint64(r.saved) < launches:
		r.env.Reporter.Note(fmt.Sprintf("captured %d of %d launches; --capture-launches chooses others", r.saved, launches))
	}
}
