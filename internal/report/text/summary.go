package text

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"clinic/internal/core/finding"
)

// These limits keep the totals on the screen. The reports have the whole lists.
const (
	maxSummaryRows  = 40
	maxStaleRules   = 10
	maxNamedTests   = 3
	maxNamedKernels = 10
)

// Summary renders the end of a run. It lists the findings again, briefly: their counts have
// grown since they were printed, and a test runner may have hidden its children's output.
// scope names the flags that narrowed the checks, if any did.
func (p Printer) Summary(outcome *finding.Outcome, scope string) string {
	if !outcome.UsedOpenCL {
		return p.Headline(finding.Frame{}, string(finding.Warning), "the program never used OpenCL, so nothing was checked")
	}
	var out lines
	out.add(p.paint(bold, "clinic:") + " " + p.totals(outcome) + Escape(scope))
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	rows := 0
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		for i := range outcome.Findings {
			if f := &outcome.Findings[i]; f.Severity == severity && rows < maxSummaryRows {
				times := finding.Plural(f.Count, "time")
				_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", f.Severity, f.Kind, times, Escape(p.describe(f)))
				if outcome.SeveralTests && len(f.Tests) > 0 {
					_, _ = fmt.Fprintf(table, "\t\t\tmet by %s\n", Escape(finding.FirstFew(f.Tests, maxNamedTests)))
				}
				rows++
			}
		}
	}
	_ = table.Flush() // a strings.Builder takes every write
	if more := len(outcome.Findings) - rows; more > 0 {
		out.note(fmt.Sprintf("and %d more", more))
	}
	if outcome.Truncated {
		out.note("there were further findings, too many to keep")
	}
	if slices.ContainsFunc(outcome.Findings, func(f finding.Finding) bool { return f.Kind == finding.Hang }) {
		out.note("the run is not fully checked, as a launch did not reach its end")
	}
	for _, failure := range outcome.Failures {
		first, _, _ := strings.Cut(failure, "\n")
		if slices.Contains(outcome.Unchecked, failure) {
			out.note("a process was not checked: " + first)
		} else {
			out.note("clinic itself failed: " + first)
		}
	}
	if outcome.Coverage != nil {
		p.coverage(&out, outcome.Coverage)
	}
	if outcome.Baseline != nil {
		p.staleRules(&out, outcome.Baseline)
	}
	return out.String()
}

func (p Printer) coverage(out *lines, c *finding.Coverage) {
	out.note(fmt.Sprintf("the kernels ran %s, and took %s",
		part(c.LinesRun, c.Lines, "lines"), part(c.BranchesTaken, c.Branches, "branches")))
	var kernels []string
	for _, kernel := range c.NeverLaunched {
		name := kernel.Function
		if kernel.File != "" {
			name += " (" + p.Position(kernel, 0) + ")"
		}
		kernels = append(kernels, name)
	}
	if kernels != nil {
		out.note("built and never launched: " + finding.FirstFew(kernels, maxNamedKernels))
	}
}

// part formats "3 of 4 lines (75%)". It rounds down, so that 100% means all.
func part(some, all int, things string) string {
	text := fmt.Sprintf("%d of %d %s", some, all, things)
	if all == 0 {
		return text
	}
	return fmt.Sprintf("%s (%d%%)", text, 100*some/all)
}

func (p Printer) staleRules(out *lines, baseline *finding.Baseline) {
	if len(baseline.Stale) == 0 {
		return
	}
	out.note(finding.Plural(len(baseline.Stale), "rule") + " of the baseline matched nothing; " +
		"--update-baseline removes such rules")
	for _, stale := range baseline.Stale[:min(len(baseline.Stale), maxStaleRules)] {
		out.note("  " + p.Position(finding.Frame{File: baseline.File, Line: stale.Line}, 0) + ": " + stale.Rule)
	}
	if more := len(baseline.Stale) - maxStaleRules; more > 0 {
		out.note(fmt.Sprintf("  and %d more", more))
	}
}

func (p Printer) totals(outcome *finding.Outcome) string {
	parts := []string{p.paint(green, "no errors")}
	switch n := finding.Count(outcome.Findings, finding.Error); {
	case n > 0:
		parts[0] = p.paint(red, finding.Plural(n, "error"))
	case len(outcome.Failures) > 0:
		parts[0] = p.paint(red, "not fully checked")
	case outcome.Signal != "":
		parts[0] = p.paint(red, "not fully checked, as "+outcome.Signal+" ended the program")
	case outcome.CutShort != "":
		parts[0] = p.paint(red, "not fully checked, as "+outcome.CutShort)
	case outcome.BuildErrors > 0:
		parts[0] = "no run-time errors"
	}
	if outcome.BuildErrors > 0 {
		parts = append(parts, p.paint(red, finding.Plural(outcome.BuildErrors, "build error")))
	}
	if n := finding.Count(outcome.Findings, finding.Warning); n > 0 {
		parts = append(parts, p.paint(magenta, finding.Plural(n, "warning")))
	}
	if outcome.Suppressed > 0 {
		parts = append(parts, fmt.Sprintf("%d suppressed", outcome.Suppressed))
	}
	if outcome.Baselined > 0 {
		parts = append(parts, fmt.Sprintf("%d in the baseline", outcome.Baselined))
	}
	if outcome.Known > 0 {
		parts = append(parts, fmt.Sprintf("%d known in libraries (see --show-known)", outcome.Known))
	}
	return strings.Join(parts, ", ")
}

// describe returns what distinguishes a finding from others of its kind: its object, its kernel and its place.
func (p Printer) describe(f *finding.Finding) string {
	var description string
	if f.Object != nil && f.Object.Name != "" {
		description = " on '" + f.Object.Name + "'"
	}
	if f.Kernel != "" {
		description += " in " + f.Kernel
	}
	if place := f.Place(); place.File != "" || description == "" {
		description += p.at(place)
	}
	return strings.TrimSpace(description)
}
