package finding

// A Verdict says who is to blame for a mismatch. The values are part of the report format.
type Verdict string

// The verdicts.
const (
	KernelBug     Verdict = "kernel-bug"
	MayVary       Verdict = "may-vary"
	DriverSuspect Verdict = "driver-suspect"
)

// A Comparison is what a mismatch has beyond other findings.
type Comparison struct {
	Against string  `json:"against"` // the driver, or the other form of the kernel
	Verdict Verdict `json:"verdict,omitempty"`
	Reason  string  `json:"reason,omitempty"` // for the verdict, as a sentence
	// Differing counts the values that differ, and Differences has the first few.
	Differing   uint64       `json:"differing,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Log         []string     `json:"log,omitempty"` // what the driver said
	Reproducer  string       `json:"reproducer,omitempty"`
}

// A Difference is one value on both sides of a comparison.
type Difference struct {
	Element  string `json:"element"` // "cells[3].mass"
	Type     string `json:"type"`
	Expected string `json:"expected"` // clinic's
	Actual   string `json:"actual"`
}
