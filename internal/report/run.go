package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/harness"
	"clinic/internal/report/journal"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/suppress"
	"clinic/internal/sys/process"
)

// A Run is the launcher's side of reporting: it gathers what all the processes have found.
type Run struct {
	console
	// Dir is private to the run. Its processes get it as options.RunVariable.
	Dir string

	checkpointed int64   // the total size of the journals at the last Checkpoint
	ending       []entry // what the launcher knows of how the program ended
	// partOfBaseline says that this run is inside another with the same baseline, and meets only some of its findings.
	partOfBaseline bool
}

// NewRun makes the directory of a run. It first tries the device, the suppressions and the report files, so that the
// user learns of a mistake in them before the program starts, and not after it has run.
func NewRun(o options.Options, stderr io.Writer) (*Run, error) {
	base, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	r := new(Run)
	// This run may be part of another, whose options are in the environment.
	outer, _ := options.FromEnvironment() // o was made from them, so any mistake in them has been refused
	sharedLog := o.RunDir != "" && o.Log == outer.Log
	if r.console, err = newConsole(o, stderr, base, sharedLog); err != nil {
		return nil, err
	}
	if err := checkFiles(&o); err != nil {
		// The report of an earlier run must not pass for this one's. Its own failure would only hide the first.
		_ = r.writeReports(&finding.Outcome{Failures: []string{err.Error()}})
		return nil, err
	}
	r.partOfBaseline = o.RunDir != "" && o.Baseline == outer.Baseline
	if err := cmp.Or(r.prepareFiles(), r.prepareCoverage()); err != nil {
		return nil, err
	}
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		r.Dir, err = os.MkdirTemp(temporary, "clinic-run-")
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(r.Dir, baseFile), []byte(base), 0o600)
	}
	if err == nil && o.FailTests {
		err = harness.InstallPlugin(r.Dir)
	}
	if err != nil {
		r.Remove()
		return nil, fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	return r, nil
}

// checkFiles tries the device, the suppressions and the baseline.
func checkFiles(o *options.Options) error {
	if _, err := device.Load(o.Device, o.Limits...); err != nil {
		return err
	}
	if _, err := suppress.Load(o.Suppressions); err != nil {
		return err
	}
	_, err := loadBaseline(o)
	return err
}

// Remove deletes the run's directory.
func (r *Run) Remove() { _ = os.RemoveAll(r.Dir) }

// Survivors returns the processes that have used OpenCL and are still alive.
func (r *Run) Survivors() []int {
	var pids []int
	for _, path := range r.journals() {
		if pid, alive := journal.LiveWriter(path); alive {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Joined reports whether a process, alive or not, has used clinic as part of this run.
func (r *Run) Joined(pid int) bool {
	return slices.ContainsFunc(r.journals(), func(path string) bool { return journal.Creator(path) == pid })
}

// Conclude takes the program's exit status, writes the summary and the reports, and returns the status to exit with.
func (r *Run) Conclude(status int) int {
	for _, pid := range r.Survivors() {
		r.warn(fmt.Sprintf("process %d is still using OpenCL; "+
			"what it finds from now on is not in this run's summary or report", pid))
		r.CutShort("a process was still using OpenCL")
	}
	entries, usedOpenCL := r.entries()
	if hasUnfinishedLaunch(r.Dir) {
		entries = append(entries, entry{CutShort: "a process ended in the middle of a launch"})
	}
	entries = append(entries, r.ending...) // last, as the summary shows the last reason why a run was cut short
	entries = r.settleHeld(entries, status)
	outcome := outcomeOf(entries, usedOpenCL)
	outcome.SeveralTests = outcome.SeveralTests || len(r.journals()) > 1
	if !r.partOfBaseline {
		r.findStaleRules(outcome, entries)
	}
	if len(outcome.Unchecked) > 0 {
		status = StatusFailure // the program's own status may only say that it found no platform
	}
	if outer := r.options.RunDir; outer != "" && usedOpenCL {
		passToOuterRun(outer, entries)
	}
	var err error
	r.profile, err = data.Read(r.Dir)
	if err != nil && len(outcome.Failures) == 0 {
		outcome.Failures = append(outcome.Failures, err.Error())
	}
	if err := cmp.Or(r.concludeProfile(), r.concludeCoverage(outcome)); err != nil {
		r.printError(err)
		return cmp.Or(r.conclude(outcome, status), StatusFailure)
	}
	return r.conclude(outcome, status)
}

// Checkpoint brings the reports up to date, so that they are of use even if the launcher itself is killed.
func (r *Run) Checkpoint() {
	if len(r.options.Reports) == 0 {
		return
	}
	var size int64
	for _, path := range r.journals() {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size != r.checkpointed {
		r.checkpointed = size
		_ = r.writeReportsSoFar(outcomeOf(r.entries())) // Conclude tries again, and prints the error
	}
}

// entries returns what all processes have recorded so far, in the order of time.
func (r *Run) entries() (entries []entry, usedOpenCL bool) {
	if _, err := os.Lstat(filepath.Join(r.Dir, baseFile)); err != nil {
		return []entry{{Failure: "the findings were lost, as " + r.Dir + " was removed"}}, true
	}
	journals := r.journals()
	for _, path := range journals {
		entries = append(entries, readFindingsJournal(path)...)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.Time.Compare(b.Time) })
	unchecked := readUnchecked(r.Dir)
	return append(entries, unchecked...), len(journals) > 0 || len(unchecked) > 0
}

func (r *Run) journals() []string {
	paths, _ := journal.List(r.Dir, entriesSuffix) // Run.entries notices a lost directory
	return paths
}

// Killed records that a signal ended the program, and tells the user, as a shell would have.
func (r *Run) Killed(signal os.Signal) {
	name := process.SignalName(signal)
	r.ending = append(r.ending, entry{Time: time.Now(), Signal: cmp.Or(name, signal.String())})
	if signal == process.BrokenPipe { // a reader such as head has had enough, and a shell says nothing either
		return
	}
	r.note(fmt.Sprintf("the program was ended by %s (%v)", name, signal))
}

// CutShort says why the run ends before the program has done its work, so that the summary does not call it clean.
func (r *Run) CutShort(reason string) {
	r.ending = append(r.ending, entry{Time: time.Now(), CutShort: reason})
}
