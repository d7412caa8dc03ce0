package finding

// An Outcome is the result of a whole run, from which the summary, the reports and the exit status are made.
type Outcome struct {
	Findings    []Finding // merged, in the order of their first appearance
	Suppressed  int       // how many merged findings were left out on request
	BuildErrors int       // how many errors the compiler gave; they are not findings
	Failures    []string  // faults of clinic itself, and anything else that kept it from doing its job
	Unchecked   []string  // those of the Failures that say why a process used OpenCL without being checked
	CutShort    string    // why the run ended before the program's work did, unless a signal is the reason
	Signal      string    // the name of the signal that ended the program, if one did
	Truncated   bool      // whether a process had more findings than it may keep
	UsedOpenCL  bool
	Refused     bool // whether clinic refused a file or a request, and printed a message about that
}
