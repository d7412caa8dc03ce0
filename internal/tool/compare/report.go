package compare

import (
	"fmt"
	"strings"

	"clinic/internal/check"
	"clinic/internal/core/finding"
)

// How much a mismatch shows.
const (
	shownValues = 4
	shownLog    = 12 // lines
)

// A reportKey identifies mismatches that only add to the count of the first.
type reportKey struct {
	subject string
	verdict finding.Verdict
	reason  string
}

// newMismatch returns a finding at the kernel's first line.
func (t *trial) newMismatch(message string, r ruling) finding.Finding {
	f := finding.Finding{
		Kind: finding.Mismatch, Severity: finding.Error, Message: message, Kernel: t.subject.name, Count: 1,
		Comparison: &finding.Comparison{Against: t.against, Verdict: r.verdict, Reason: r.reason},
	}
	f.Stack = check.Stack(t.job.Kernel.Pos)
	if r.verdict == finding.MayVary {
		f.Severity = finding.Warning
	}
	if r.cause != nil {
		f.Related = []finding.Related{{Role: "cause", Text: fmt.Sprintf("the bug (%s) is", r.cause.Kind), Stack: r.cause.Stack, Item: r.cause.First}}
	}
	return f
}

// reportEvent reports what the driver did in place of giving results.
func (t *trial) reportEvent(message, detail, log string, r ruling, expected expectation) {
	f := t.newMismatch(message, r)
	f.Detail = detail
	if lines := strings.FieldsFunc(log, func(c rune) bool { return c == '\n' || c == '\r' }); len(lines) > 0 {
		f.Comparison.Log = lines[:min(len(lines), shownLog)]
	}
	t.attachReproducer(&f, expected)
	t.mismatches = append(t.mismatches, f)
}

// reportDifferences gives one finding for each region.
func (t *trial) reportDifferences(all differences, r ruling) error {
	for _, d := range all {
		key := reportKey{d.String(), r.verdict, r.reason}
		f, known := t.subject.reported[key]
		if !known {
			var err error
			if f, err = t.describe(d, r); err != nil {
				return err
			}
			t.attachReproducer(&f, expectation{values: all})
			t.subject.reported[key] = f
		}
		t.mismatches = append(t.mismatches, f)
	}
	return nil
}

func (t *trial) describe(d difference, r ruling) (finding.Finding, error) {
	f := t.newMismatch(fmt.Sprintf("%v has other values on %s", d.region, t.against), r)
	f.Object = &finding.Object{Name: d.Name, Space: d.Space.String(), Size: d.End - d.Start}
	f.Comparison.Differing = uint64(len(d.offsets))
	for _, offset := range d.offsets[:min(len(d.offsets), shownValues)] {
		s, _ := d.scalarAt(offset)
		f.Comparison.Differences = append(f.Comparison.Differences, d.describe(s))
	}
	if f.Detail = "1 value differs, and it"; len(d.offsets) > 1 {
		f.Detail = fmt.Sprintf("%d values differ, and the first", len(d.offsets))
	}
	writer, err := t.lastWriter(d)
	if writer == nil {
		f.Detail += " is one that the kernel does not write"
		return f, err
	}
	f.Detail += " is written here"
	if writer.Pos != nil {
		f.Stack, f.First = check.Stack(writer.Pos), check.WorkItem(&t.inputs.Grid, writer.Item)
	}
	return f, err
}

// attachReproducer writes one for the first mismatch of a kernel for which the driver is suspect.
func (t *trial) attachReproducer(f *finding.Finding, expected expectation) {
	if f.Comparison.Verdict != finding.DriverSuspect {
		return
	}
	if t.subject.reproducer == "" {
		path, err := t.writeReproducer(f.Message, expected)
		if err != nil {
			f.Hint = fmt.Sprintf("no reproducer could be written: %v; choose another directory with --reproducers", err)
			return
		}
		t.subject.reproducer = path
	}
	f.Comparison.Reproducer = t.subject.reproducer
	f.Hint = "send the vendor " + t.env.Reporter.Path(t.subject.reproducer) + ", a C program that shows it without clinic"
}
