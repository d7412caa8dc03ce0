package finding

// An Outcome is the result of a whole run, from which the summary, the reports and the exit status are made.
type Outcome struct {
	Findings    []Finding // merged, in the order of their first appearance
	Suppressed  int       // how many merged findings were left out on request
	Baselined   int       // how many were left out because the baseline has them
	Known       int       // how many were left out as known findings in libraries
	BuildErrors int       // how many errors the compiler gave; they are not findings
	Failures    []string  // faults of clinic itself, and anything else that kept it from doing its job
	Unchecked   []string  // those of the Failures that say why a process used OpenCL without being checked
	CutShort    string    // why the run ended before the program's work did, unless a signal is the reason
	Signal      string    // the name of the signal that ended the program, if one did
	Truncated   bool      // whether a process had more findings than it may keep
	Running     bool      // whether the run has yet to end, so that this is only its result so far
	UsedOpenCL  bool
	Refused     bool // whether clinic refused a file or a request, and printed a message about that
	Status      int  // the program's own exit status

	// SeveralTests says that the names of the findings' tests tell more than the run's command line does.
	SeveralTests bool
	// Baseline is nil if there is none, or if the run has not checked enough to tell which of its rules are stale.
	Baseline *Baseline
	Coverage *Coverage // nil without --coverage
}

// Coverage says how much of its kernels a run has run. Each way of a decision is a branch.
type Coverage struct {
	Lines, LinesRun         int
	Branches, BranchesTaken int
	NeverLaunched           []Frame // the kernels that were built and never launched
}

// A Baseline is a file of rules for the findings that a code base already has.
type Baseline struct {
	File  string      `json:"file"`
	Stale []StaleRule `json:"stale"` // the rules that no finding has matched
}

// A StaleRule is a rule of a Baseline, with the number of its line.
type StaleRule struct {
	Line int    `json:"line"`
	Rule string `json:"rule"`
}

// RunningNotice is what a report says if its outcome is Running. Whoever reads it may do so long after the run.
const RunningNotice = "The run had not ended when this report was written, so findings may be missing. " +
	"It is still going on, or it was killed, or the program ran without 'clinic run' and skipped its exit handlers, " +
	"as a Go program does."

// Complete reports whether the run has ended, and nothing has kept it from checking all of the program's work.
func (o *Outcome) Complete() bool {
	return !o.Running && len(o.Failures) == 0 && o.Signal == "" && o.CutShort == ""
}
