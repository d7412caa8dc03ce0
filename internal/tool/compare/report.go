package compare

import (
	"fmt"
	"strings"

	"clinic/internal/check"
	"clinic/internal/core/finding"
)

// A mismatch shows at most this many differing values, and this many lines of the driver's log.
const (
	shownValues = 4
	shownLog    = 12
)

// A reportKey identifies the mismatches of one kernel that are reported as one finding with a count.
type reportKey struct {
	region  string
	verdict finding.Verdict
	reason  string
}

// newMismatch returns a finding at the kernel's first line.
func (c *comparison) newMismatch(message string, r explanation) finding.Finding {
	f := finding.Finding{
		Kind: finding.Mismatch, Severity: finding.Error, Message: message, Kernel: c.state.name, Count: 1,
		Comparison: &finding.Comparison{Against: c.against, Verdict: r.verdict, Reason: r.reason},
	}
	f.Stack = check.Stack(c.job.Kernel.Pos)
	if r.verdict == finding.MayVary {
		f.Severity = finding.Warning
	}
	if r.cause != nil {
		f.Related = []finding.Related{{
			Role: "cause", Text: fmt.Sprintf("the bug (%s) is", r.cause.Kind),
			Stack: r.cause.Stack, Item: r.cause.First,
		}}
	}
	return f
}

// reportEvent adds a mismatch that is not about values in memory: a failed build, a crash, a hang or other output.
func (c *comparison) reportEvent(message, detail, log string, r explanation, expected expectation) {
	f := c.newMismatch(message, r)
	f.Detail = detail
	if lines := strings.FieldsFunc(log, isLineEnd); len(lines) > 0 {
		f.Comparison.Log = lines[:min(len(lines), shownLog)]
	}
	c.attachReproducer(&f, expected)
	c.mismatches = append(c.mismatches, f)
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// reportDifferences adds a mismatch for each region. If an earlier launch had the same one, that is repeated, because
// describing it takes another run of the kernel.
func (c *comparison) reportDifferences(all differences, r explanation) error {
	for _, d := range all {
		key := reportKey{d.String(), r.verdict, r.reason}
		f, known := c.state.reported[key]
		if !known {
			var err error
			if f, err = c.describe(d, r); err != nil {
				return err
			}
			c.attachReproducer(&f, expectation{values: all})
			c.state.reported[key] = f
		}
		c.mismatches = append(c.mismatches, f)
	}
	return nil
}

// describe returns the mismatch for one region, placed at the store that wrote its first differing value.
func (c *comparison) describe(d difference, r explanation) (finding.Finding, error) {
	f := c.newMismatch(fmt.Sprintf("%v has other values on %s", d.region, c.against), r)
	f.Object = &finding.Object{Name: d.Name, Space: d.Space.String(), Size: d.End - d.Start}
	f.Comparison.Differing = uint64(len(d.offsets))
	for _, offset := range d.offsets[:min(len(d.offsets), shownValues)] {
		s, _ := d.scalarAt(offset)
		f.Comparison.Differences = append(f.Comparison.Differences, d.describe(s))
	}
	f.Detail = "1 value differs, and it"
	if len(d.offsets) > 1 {
		f.Detail = fmt.Sprintf("%d values differ, and the first", len(d.offsets))
	}
	writer, err := c.lastWriter(d)
	if writer == nil {
		f.Detail += " is one that the kernel does not write"
		return f, err
	}
	f.Detail += " is written here"
	if writer.Pos != nil {
		f.Stack = check.Stack(writer.Pos)
		f.First = check.WorkItem(&c.inputs.Grid, writer.Item)
	}
	return f, err
}

// attachReproducer points a mismatch to its kernel's reproducer if the driver is suspect. It writes the reproducer for
// the first such mismatch.
func (c *comparison) attachReproducer(f *finding.Finding, expected expectation) {
	if f.Comparison.Verdict != finding.DriverSuspect {
		return
	}
	if c.state.reproducer == "" {
		path, err := c.writeReproducer(f.Message, expected)
		if err != nil {
			f.Hint = fmt.Sprintf("no reproducer could be written: %v; choose another directory with --reproducers", err)
			return
		}
		c.state.reproducer = path
	}
	f.Comparison.Reproducer = c.state.reproducer
	path := c.env.Reporter.Path(c.state.reproducer)
	f.Hint = "send the vendor " + path + ", a C program that shows it without clinic"
}
