package oracle

import (
	"fmt"
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
)

// A trial is one launch on one engine, as the oracle and the check have judged it.
type trial struct {
	program    *program
	listing    *listing
	engine     options.Engine
	roles      []int
	judgements map[*object]judgement
	findings   []finding.Finding
	// mismatches says where the two differ.
	mismatches []string
}

// try compiles some kernels together, and launches each a few times on each engine. It returns the trials by kernel.
func (s setup) try(programs []*program, engines ...options.Engine) ([][]*trial, error) {
	var whole []*program
	for _, p := range programs {
		whole = append(whole, p.withPrologue())
	}
	text := list(whole)
	bitcode, err := compile(text.source())
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, text.numbered())
	}
	trials := make([][]*trial, len(programs))
	for _, chosen := range engines {
		loaded, err := kernel.Load(bitcode, s.settings(chosen))
		if err != nil {
			return nil, err
		}
		for i, p := range whole {
			hasName := func(k *kernel.Kernel) bool { return k.Name == p.name }
			k := loaded.Kernels[slices.IndexFunc(loaded.Kernels, hasName)]
			for _, roles := range rolesFor(p.grid) {
				t := &trial{program: p, listing: text, engine: chosen, roles: roles}
				t.run(k, model{grid: p.grid, legacy: p.isLegacy(), lockstep: s.lockstep})
				trials[i] = append(trials[i], t)
			}
		}
		loaded.Release()
	}
	return trials, nil
}

// rolesFor returns the roles of each launch. In the first they are the global ids, as the experiments assume.
// The second moves them across the borders of sub-groups and groups. The third repeats the first, which may serve as
// its precedent.
func rolesFor(g grid) [][]int {
	ids := make([]int, g.items())
	for i := range ids {
		ids[i] = i
	}
	shift := g.groups + g.groupSize/4
	return [][]int{ids, slices.Concat(ids[shift:], ids[:shift]), ids}
}

func (t *trial) mismatch(format string, args ...any) {
	t.mismatches = append(t.mismatches, fmt.Sprintf(format, args...))
}

func (t *trial) run(k *kernel.Kernel, m model) {
	r, findings, err := launch(k, t.program, t.roles)
	if err != nil {
		t.mismatch("%v", err)
		return
	}
	t.findings = findings
	trace, err := m.replay(t.program, r)
	if err != nil {
		t.mismatch("%v", err)
		return
	}
	t.judgements = m.judge(trace)
	for _, o := range t.program.objects() {
		t.compareObject(o)
	}
	t.compareLeniency()
	for _, f := range findings {
		if !isLeniencyWarning(f) && (f.Kind != finding.DataRace || !t.isOnAnObject(f)) {
			t.mismatch("false alarm: %s", f.Message)
		}
	}
}

func (t *trial) isOnAnObject(f finding.Finding) bool {
	return slices.ContainsFunc(t.program.objects(), func(o *object) bool { return verdictOf(f, o) > ordered })
}

// verdictOf returns what a finding says about an object.
func verdictOf(f finding.Finding, o *object) verdict {
	switch {
	case f.Kind != finding.DataRace || isLeniencyWarning(f) || f.Object == nil || f.Object.Name != o.name:
		return noConflict
	case f.Severity == finding.Warning:
		return sameValue
	}
	return racy
}

// isLeniencyWarning recognises the warning about OpenCL C 1.x, which is the only one about races but for same values.
func isLeniencyWarning(f finding.Finding) bool {
	return f.Kind == finding.DataRace && f.Severity == finding.Warning && !strings.Contains(f.Message, "same value")
}

func (t *trial) compareObject(o *object) {
	want := t.judgements[o]
	got := noConflict
	for _, f := range t.findings {
		got = max(got, verdictOf(f, o))
	}
	switch {
	case got > max(want.verdict, ordered):
		t.mismatch("false alarm on %s: the oracle says %q, and the check %q", o.name, want.verdict, got)
	case want.required().verdict > max(got, ordered) && !t.mayBeDropped(o):
		t.mismatch("missed on %s: the oracle says %q, for %s", o.name, want.required().verdict, t.describe(want.required()))
	default:
		for _, f := range t.findings {
			if verdictOf(f, o) > ordered && !slices.ContainsFunc(want.races, t.isPairOf(f)) {
				t.mismatch("wrong pair on %s: lines %v do not race", o.name, linesOf(f))
			}
		}
	}
}

// mayBeDropped reports whether the races on an object may count as secondary to a race on another.
// That includes a flag that a plain write races for: the rule leaves its release sequence unbroken, while the oracle,
// which follows the values, cannot tell where in the sequence that write lies.
func (t *trial) mayBeDropped(o *object) bool {
	for other, j := range t.judgements {
		isSpoiltFlag := other != o && slices.ContainsFunc(j.races, overwritesFlag)
		if j.verdict == racy && (isSpoiltFlag || t.program.steeredBy(other)[o]) {
			return true
		}
	}
	return false
}

// overwritesFlag reports whether a race is between a plain write and an atomic operation.
func overwritesFlag(r race) bool {
	return r.first.op == plainWrite && r.second.op.isAtomic() || r.second.op == plainWrite && r.first.op.isAtomic()
}

// linesOf returns the line of a finding, and that of its other access if it names one.
func linesOf(f finding.Finding) []int {
	lines := []int{f.Place().Line}
	for _, related := range f.Related {
		if related.Role == "other-access" {
			lines = append(lines, related.Place().Line)
		}
	}
	return lines
}

// isPairOf returns a test of whether a race is between the lines that a finding names.
func (t *trial) isPairOf(f finding.Finding) func(race) bool {
	lines := linesOf(f)
	return func(r race) bool {
		a, b := t.listing.lineOf[r.first.statement], t.listing.lineOf[r.second.statement]
		return slices.Equal(lines, []int{a, b}[:len(lines)]) || slices.Equal(lines, []int{b, a}[:len(lines)])
	}
}

// compareLeniency checks the kernel's warning about OpenCL C 1.x. Any race may hide it.
func (t *trial) compareLeniency() {
	var isAllowed, hasRace bool
	for _, j := range t.judgements {
		isAllowed = isAllowed || j.lenient
		hasRace = hasRace || j.verdict > ordered
	}
	warnings := 0
	for _, f := range t.findings {
		warnings += truth(isLeniencyWarning(f))
	}
	switch {
	case warnings > truth(isAllowed):
		t.mismatch("false alarm: %d warnings about OpenCL C 1.x, and the oracle allows %d", warnings, truth(isAllowed))
	case warnings < truth(isAllowed && !hasRace):
		t.mismatch("missed: the warning about OpenCL C 1.x")
	}
}

func (t *trial) describe(r race) string {
	side := func(a *access) string {
		return fmt.Sprintf("line %d in work-item %d (round %d)", t.listing.lineOf[a.statement], a.item, a.round)
	}
	return fmt.Sprintf("element %d: %s and %s", r.element, side(r.first), side(r.second))
}

// String returns all that is needed to understand a mismatch.
func (t *trial) String() string {
	var text strings.Builder
	p := t.program
	fmt.Fprintf(&text, "%s, with %d groups of %d, and role = (g + %d) %% %d:\n%s",
		t.engine, p.groups, p.groupSize, t.roles[0], p.items(), t.listing.numbered())
	for _, mismatch := range t.mismatches {
		fmt.Fprintln(&text, mismatch)
	}
	for _, o := range p.objects() {
		j := t.judgements[o]
		fmt.Fprintf(&text, "oracle: %s: %s", o.name, j.verdict)
		if len(j.races) > 0 {
			fmt.Fprintf(&text, "; %d pairs, the first at %s", len(j.races), t.describe(j.races[0]))
		}
		fmt.Fprintln(&text)
	}
	for _, f := range t.findings {
		fmt.Fprintf(&text, "check: lines %v: %s: %s; %s", linesOf(f), f.Severity, f.Message, f.Detail)
		if f.First != nil {
			fmt.Fprintf(&text, "; in work-item %v", f.First.Global)
		}
		fmt.Fprintln(&text)
	}
	return text.String()
}

func firstFailure(trials []*trial) *trial {
	if i := slices.IndexFunc(trials, func(t *trial) bool { return len(t.mismatches) > 0 }); i >= 0 {
		return trials[i]
	}
	return nil
}
