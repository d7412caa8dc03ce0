package text

import (
	"fmt"

	"clinic/internal/core/finding"
)

// differences returns the lines that show how the two sides of a mismatch differ. Other findings have none.
func differences(f *finding.Finding) (lines []string) {
	c := f.Comparison
	if c == nil {
		return nil
	}
	here, there := "", " in "+c.Against
	if c.Verdict != "" { // only a comparison with a driver has one
		here, there = " on clinic", " on the driver"
	}
	for _, d := range c.Differences {
		line := fmt.Sprintf("  %s (%s) is %s%s, and %s%s", d.Element, d.Type, d.Expected, here, d.Actual, there)
		lines = append(lines, line)
	}
	for _, line := range c.Log {
		lines = append(lines, "  > "+line)
	}
	return lines
}

var verdicts = map[finding.Verdict]string{
	finding.KernelBug:     "the kernel has a bug that explains it",
	finding.MayVary:       "this may legitimately vary",
	finding.DriverSuspect: "the driver is suspect",
}

// verdictOf returns a mismatch's verdict with its reason, or nothing.
func verdictOf(f *finding.Finding) string {
	if f.Comparison == nil || f.Comparison.Verdict == "" {
		return ""
	}
	return verdicts[f.Comparison.Verdict] + ": " + f.Comparison.Reason
}
