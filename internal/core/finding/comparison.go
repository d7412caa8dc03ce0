package finding

// A Verdict says who is to blame for a mismatch. The values are part of the report format.
type Verdict string

// The verdicts.
const (
	KernelBug     Verdict = "kernel-bug"
	MayVary       Verdict = "may-vary"
	DriverSuspect Verdict = "driver-suspect"
)

// A Comparison holds the details of a mismatch, which is the finding of 'clinic compare'.
type Comparison struct {
	Against string  `json:"against"` // the driver, or the other form of the kernel
	Verdict Verdict `json:"verdict,omitempty"`
	Reason  string  `json:"reason,omitempty"` // why that is the verdict, as a sentence
	// Differing counts the values that differ, and Differences has the first few.
	Differing   uint64       `json:"differing,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Log         []string     `json:"log,omitempty"`        // the driver's messages
	Reproducer  string       `json:"reproducer,omitempty"` // the path of a C program that shows the mismatch
}

// A Difference is one value, as each side of a comparison computed it.
type Difference struct {
	Element  string `json:"element"` // "cells[3].mass"
	Type     string `json:"type"`
	Expected string `json:"expected"` // clinic's
	Actual   string `json:"actual"`
}
