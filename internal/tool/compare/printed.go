package compare

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// portableOutput is how much a launch may print before a driver's buffer, of at least 1 MiB, may drop some.
const portableOutput = 256 << 10

var looseFormat = regexp.MustCompile(`%[-+ #0-9.]*(v\d+)?(hl|hh|h|l)?[aAeEfFgGp]`)

// judgeOutput compares what the kernel printed, in any order.
func (t *trial) judgeOutput(printed []byte) error {
	expected := t.result.Output
	missing := firstMissing(expected, printed)
	// Calls that print parts of lines may mingle in any way.
	if missing == nil || bytes.Equal(slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(printed))) {
		return nil
	}
	var excuse ruling
	overflow := slices.IndexFunc(t.result.Findings, isOverflow)
	loose, err := t.roundingChangesOutput()
	if err != nil {
		return err
	}
	variants, err := t.variants()
	switch {
	case err != nil:
		return err
	case overflow >= 0:
		excuse = bug(&t.result.Findings[overflow], "")
	case t.order().Prints:
		excuse = atomicsOrder
	case loose:
		excuse = rounding
	case looseFormat.MatchString(t.subject.source) || t.subject.recipe.HasSPIRV():
		excuse = mayVary("drivers spell some floating-point numbers and all addresses in their own way")
	case len(expected) > portableOutput:
		excuse = mayVary("a driver may drop output when its buffer is full")
	case len(variants) > 0:
		excuse = mayVary(variants[0].reason)
	}
	r, err := t.judgeWhole(excuse)
	if err != nil {
		return err
	}
	detail := fmt.Sprintf("only clinic prints %q", missing)
	if extra := firstMissing(printed, expected); extra != nil {
		detail += fmt.Sprintf(", and only the driver %q", extra)
	}
	t.reportEvent(fmt.Sprintf("'%s' prints something else on %s", t.subject.name, t.against), detail, "", r, expectation{output: expected})
	return nil
}

// firstMissing returns the start of the first line that one text has more often than another, or nil.
func firstMissing(text, from []byte) []byte {
	const longest = 200
	counts := map[string]int{}
	for line := range bytes.Lines(from) {
		counts[string(line)]++
	}
	for line := range bytes.Lines(text) {
		if counts[string(line)]--; counts[string(line)] < 0 {
			return line[:min(len(line), longest)]
		}
	}
	return nil
}
