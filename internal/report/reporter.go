// Package report takes findings to the user.
//
// Each process that uses OpenCL has a Reporter. It places each finding in the user's files, tests it against the
// suppressions, counts it if it is a repeat, and otherwise prints it at once.
//
// Under the launcher, the Reporter also writes each finding to a journal in the directory of the Run. When the program
// has ended, the launcher merges the journals of all processes into one summary, the report files and the exit status.
// Without a launcher, the Reporter does that itself, for its own process.
package report

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/core/source"
	"clinic/internal/report/harness"
	"clinic/internal/report/suppress"
	"clinic/internal/sys/stdio"
)

const (
	// maxFindings is how many findings of each class a process keeps. Errors have
	// a limit of their own, so that no flood of warnings can hide one.
	maxFindings = 1000
	// maxRepeatKeys bounds the tables that recognise repeats.
	maxRepeatKeys = 10_000
	// maxVariants is how many variants of findings a process keeps for --generate-suppressions.
	maxVariants = 4000
)

// A Reporter receives what one process has to say. It is safe for concurrent use.
type Reporter struct {
	console

	holdsBuild atomic.Bool // no launch has followed the last held build; see probes.go

	mu           sync.Mutex
	rules        *suppress.Filter
	baseline     *suppress.Filter
	finder       *source.Finder
	journal      *findingsJournal // nil without a launcher
	entries      []entry
	index        map[identity]int         // into entries
	repeats      map[repeatKey]*judgement // a cache
	bySerial     map[uint64]int           // into entries; see countBySerial
	recordedKeys map[suppress.Key]bool    // of the variants in entries
	distinct     map[class]int            // how many different findings have come, kept or not
	meetings     map[meeting]bool
	processTest  func() harness.Test // looks the test up at its first call
	claimed      map[string]bool     // the keys that claim has been asked about
	closed       bool
	hasInterim   bool   // see ReportInterim
	progress     string // the line of progress that the terminal shows
}

// An identity decides which entry a finding counts towards.
type identity struct {
	finding.Site
	leftOut omission
}

// A class is the findings that share a limit of maxFindings.
type class struct {
	severity finding.Severity
	leftOut  omission
}

// Open starts the reporting of this process.
func Open(o options.Options) (*Reporter, error) { return open(o, stdio.HostStderr()) }

func open(o options.Options, stderr io.Writer) (*Reporter, error) {
	rules, err := suppress.Load(o.Suppressions)
	if err != nil {
		return nil, err
	}
	baseline, err := loadBaseline(&o)
	if err != nil {
		return nil, err
	}
	r := &Reporter{
		baseline:     suppress.NewFilter(baseline),
		meetings:     map[meeting]bool{},
		processTest:  sync.OnceValue(harness.OfProcess),
		rules:        suppress.NewFilter(rules),
		index:        map[identity]int{},
		repeats:      map[repeatKey]*judgement{},
		bySerial:     map[uint64]int{},
		recordedKeys: map[suppress.Key]bool{},
		distinct:     map[class]int{},
		claimed:      map[string]bool{},
	}
	base, _ := os.Getwd() // without one, names stay absolute
	var journalErr error
	if o.RunDir != "" {
		r.journal, journalErr = createFindingsJournal(o.RunDir)
		if journalErr == nil {
			base = r.journal.base
			r.rules.Reserve = r.journal.reserve
			r.baseline.Reserve = r.journal.reserve
		}
	}
	if r.console, err = newConsole(o, stderr, base, o.RunDir != ""); err != nil {
		return nil, err
	}
	r.finder = source.NewFinder(places(o, base))
	if journalErr != nil {
		r.warn(fmt.Sprintf("this process cannot reach 'clinic run', and reports by itself: %v", journalErr))
	}
	if r.journal == nil {
		err = r.prepareFiles()
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Report takes a finding. programSource is the text that finding.ProgramFile stands for.
func (r *Reporter) Report(f finding.Finding, programSource string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report(f, programSource)
	r.saveCounts()
}

// ReportLaunch is Report for all the findings of a launch. Their host stack is that of the call, which may be nil.
// describe adds what is known of the launch to a finding. It is not called for a mere repeat.
func (r *Reporter) ReportLaunch(
	findings []finding.Finding, call finding.HostCall, describe func(*finding.Finding), programSource string,
) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range findings {
		if r.countBySerial(&findings[i], finding.TestOf(call)) {
			continue
		}
		f := findings[i]
		describe(&f)
		f.SetCall(call)
		r.report(f, programSource)
	}
	r.saveCounts()
}

func (r *Reporter) report(f finding.Finding, programSource string) {
	f.Count = max(f.Count, 1)
	for _, s := range r.divide(&f, programSource) {
		r.reportShare(&s, testOf(&f), programSource)
		r.noteSerials(&s)
	}
}

func (r *Reporter) reportShare(s *share, test, programSource string) {
	i, seen := r.index[s.identity]
	switch {
	case seen:
		r.count(i, s.shown.Count)
		r.meetAgain(meeting{i, test}, s, programSource)
		if variants := r.unrecorded(s); len(variants) > 0 {
			e := r.entryOf(s, variants, programSource)
			e.Finding.Count = 0 // the site's first entry has the count
			r.record(e)
		}
	case r.admit(class{s.Severity, s.leftOut}):
		r.index[s.identity] = len(r.entries)
		r.meetings[meeting{len(r.entries), test}] = true
		e := r.entryOf(s, r.unrecorded(s), programSource)
		r.nameTest(&e, test)
		r.record(e)
		r.failTest(test, s, programSource)
		if s.leftOut == notLeftOut && r.claimSite(s.Site) {
			r.printFinding(&e.Finding)
		}
	}
}

// claimSite is claim for the finding of a site. With --fail-tests each process prints its own findings,
// as a test runner shows a failed test's output and no other.
func (r *Reporter) claimSite(site finding.Site) bool {
	key := fmt.Sprintf("%#v", site)
	if r.options.FailTests && r.journal != nil {
		key += r.journal.counts.Name() // no other process has this file
	}
	return r.claim(key)
}

// admit reports whether there is room for another finding, and warns the first time that there is none.
func (r *Reporter) admit(c class) bool {
	r.distinct[c]++
	if r.distinct[c] == maxFindings+1 && c.leftOut == notLeftOut {
		r.record(entry{Truncated: true})
		r.warn(fmt.Sprintf("this process has more than %d %ss; further ones are left out", maxFindings, c.severity))
	}
	return r.distinct[c] <= maxFindings
}

// Close takes the program's exit status, and returns the one to exit with.
func (r *Reporter) Close(status int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return status
	}
	if r.journal != nil && !r.journal.broken {
		return r.statusUnderLauncher(status)
	}
	r.closed = true
	outcome := r.outcome()
	r.findStaleRules(outcome, r.entries)
	return r.conclude(outcome, status)
}

// statusUnderLauncher lets a process keep its own status, so that a test runner sees what the test itself did,
// unless --fail-tests asks for more.
func (r *Reporter) statusUnderLauncher(status int) int {
	if r.options.FailTests && status&0xff == 0 && r.distinct[class{finding.Error, notLeftOut}] > 0 {
		return r.options.ErrorExitCode
	}
	return status
}

// outcome sums up this process. Its end is the end of the run only if it has no launcher.
func (r *Reporter) outcome() *finding.Outcome {
	outcome := outcomeOf(resolve(r.entries), true)
	outcome.Running = !r.closed || r.journal != nil
	return outcome
}

// record stores an entry where it survives the process.
func (r *Reporter) record(e entry) {
	e.Time = time.Now()
	r.entries = append(r.entries, e)
	if r.journal != nil {
		r.checkJournal(r.journal.entries.Append(&e))
	} else if e.LeftOut == notLeftOut && !e.BuildError && e.MatchedRules == nil && e.MetAgain == nil {
		// The reports are written at once, because a host that crashes, or is written in Go, never reaches Close.
		// If writing fails, Close tries again and prints the error.
		_ = r.writeReports(r.outcome())
	}
}

// count adds further occurrences to the finding of an entry. The caller must then call saveCounts.
func (r *Reporter) count(i int, more uint64) {
	r.entries[i].Finding.Count += more
	if r.journal != nil {
		r.journal.counts.Set(i, r.entries[i].Finding.Count)
	}
}

func (r *Reporter) saveCounts() {
	if r.journal != nil {
		r.checkJournal(r.journal.counts.Save())
	}
}

func (r *Reporter) checkJournal(err error) {
	if err != nil && !r.journal.broken {
		r.journal.markBroken()
		r.warn(fmt.Sprintf("cannot pass findings on to 'clinic run': %v", err))
	}
}

// claim makes sure that the whole run prints a message once. It returns true for the first call with a key
// in any of the run's processes, and that caller must print the message.
func (r *Reporter) claim(key string) bool {
	if r.claimed[key] {
		return false
	}
	r.claimed[key] = true
	return r.journal == nil || r.journal.claim(key)
}
