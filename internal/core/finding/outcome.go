package finding

// An Outcome is all that a run has to say when it ends.
type Outcome struct {
	Findings    []Finding // merged, in the order of their first appearance
	Suppressed  int       // how many merged findings were left out on request
	BuildErrors int       // how many errors the compiler gave; they are not findings
	Failures    []string  // faults of clinic itself, and whatever else kept it from its job
	Unchecked   []string  // those of the Failures that say why a process used OpenCL without being checked
	CutShort    string    // why the run ended before the program's work did, unless a signal is the reason
	Signal      string    // the name of the one that ended the program, if any did
	Truncated   bool      // a process had more findings than it may keep
	UsedOpenCL  bool
	Refused     bool // a file or a request was, with a message
}
