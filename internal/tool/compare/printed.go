package compare

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// portableOutput is how much a launch can safely print. A driver's buffer has at least 1 MiB, but it may hold more than
// the text, and output that does not fit is dropped.
const portableOutput = 256 << 10

// unportableFormat matches the conversions of printf whose text differs between drivers: floats and addresses.
var unportableFormat = regexp.MustCompile(`%[-+ #0-9.]*(v\d+)?(hl|hh|h|l)?[aAeEfFgGp]`)

// explainOutput compares what the kernel printed, ignoring the order, and reports a difference.
func (c *comparison) explainOutput(printed []byte) error {
	expected := c.result.Output
	missing := firstMissing(expected, printed)
	// Calls that print parts of lines may interleave in any way, so it is enough that the same bytes were printed.
	if missing == nil || bytes.Equal(slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(printed))) {
		return nil
	}
	var likely explanation
	overflow := slices.IndexFunc(c.result.Findings, isOverflow)
	roundingMatters, err := c.roundingChangesOutput()
	if err != nil {
		return err
	}
	variants, err := c.variants()
	switch {
	case err != nil:
		return err
	case overflow >= 0:
		likely = bug(&c.result.Findings[overflow], "")
	case c.reachOfOrder().Prints:
		likely = atomicsOrder
	case roundingMatters:
		likely = rounding
	case unportableFormat.MatchString(c.state.source) || c.state.recipe.HasSPIRV():
		likely = mayVary("drivers spell some floating-point numbers and all addresses in their own way")
	case len(expected) > portableOutput:
		likely = mayVary("a driver may drop output when its buffer is full")
	case len(variants) > 0:
		likely = mayVary(variants[0].reason)
	}
	r, err := c.explainLaunch(likely)
	if err != nil {
		return err
	}
	detail := fmt.Sprintf("only clinic prints %q", missing)
	if extra := firstMissing(printed, expected); extra != nil {
		detail += fmt.Sprintf(", and only the driver %q", extra)
	}
	message := fmt.Sprintf("'%s' prints something else on %s", c.state.name, c.against)
	c.reportEvent(message, detail, "", r, expectation{output: expected})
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
		counts[string(line)]--
		if counts[string(line)] < 0 {
			return line[:min(len(line), longest)]
		}
	}
	return nil
}
