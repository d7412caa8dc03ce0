package suppress

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"clinic/internal/core/finding"
)

// A Filter applies rules to the findings of one process. It is not safe for concurrent use.
//
// Text alone cannot tell two equal lines of a function apart, such as two barriers, and line numbers do not survive
// edits. So a rule may say how many places it covers, and the filter remembers which places those turned out to be.
type Filter struct {
	// Reserve, if it is set, shares the rules' places with the other processes of a run. It gives a slot to a holder
	// unless another has it, and reports whether that holder has it now.
	Reserve func(slot, holder string) bool

	rules []*countedRule
}

type countedRule struct {
	Rule
	limit int // 0 for none
	// taken has the places that the rule has covered so far. The limit applies to each file separately,
	// because each variant of a generated program is a file of its own.
	taken map[string][]place

	hasMatched bool // see Filter.NewlyMatched
}

// A place is a line of a file, or a call in a module that has no debug information.
type place struct {
	file     string
	position uint64
	lines    string // in place of a position, a line with those of the calls that lead to it
	// subject tells apart the findings of one call of the host, which can break many rules of the API.
	subject string
}

// placeOf returns the place that a finding uses up. A rule that names calls counts each chain of calls as a place.
// One that lists the accesses of a race counts the first of those, as the line that is blamed may vary between runs.
func (r Rule) placeOf(f *finding.Finding) place {
	var calls finding.Stack
	switch {
	case r.Accesses != "" && len(f.Race.Accesses) > 0:
		calls = f.Race.Accesses[0].Stack
	case r.Callers != "":
		calls = f.Stack
	}
	if len(calls) > 0 {
		return place{file: calls[len(calls)-1].File, lines: calls.Lines()}
	}
	frame := f.Place()
	// A rule that names an extension module of Python counts that module's calls, whichever lines have led to them.
	if i := slices.IndexFunc(f.HostStack, r.matchesFrame); i >= 0 && frame.Python != "" && !r.matchesFrame(frame) {
		frame = f.HostStack[i]
	}
	at := place{file: cmp.Or(frame.File, frame.Module), position: cmp.Or(uint64(frame.Line), frame.Offset)}
	if r.Message == "" && (f.OnHost() || f.Comparison != nil) {
		at.subject = f.Message
	}
	return at
}

// NewFilter returns a filter that has seen no finding.
func NewFilter(rules Rules) *Filter {
	filter := new(Filter)
	for _, rule := range rules {
		filter.add(rule)
	}
	return filter
}

func (s *Filter) add(rule Rule) *countedRule {
	limit, _ := strconv.Atoi(rule.Places) // the parser has checked it
	counted := &countedRule{Rule: rule, limit: limit, taken: map[string][]place{}}
	s.rules = append(s.rules, counted)
	return counted
}

func (r *countedRule) take(at place) { r.taken[at.file] = append(r.taken[at.file], at) }

// Covers reports whether a rule or a comment suppresses the finding, whose frames have been located.
// It does not look at the finding's variants.
func (s *Filter) Covers(f *finding.Finding) bool {
	for _, frame := range f.OwnStack() {
		if slices.Contains(append(commentedKinds(frame.Source), commentedKinds(frame.Template)...), f.Kind) {
			return true
		}
	}
	var vacant *countedRule // the first rule that matches and may cover one more place
	for i, rule := range s.rules {
		if !rule.matches(f) {
			continue
		}
		at := rule.placeOf(f)
		switch taken := rule.taken[at.file]; {
		case rule.limit == 0 || slices.Contains(taken, at):
			return true
		case vacant == nil && len(taken) < rule.limit && s.reserve(i, at):
			vacant = rule
		}
	}
	if vacant != nil {
		vacant.take(vacant.placeOf(f))
	}
	return vacant != nil
}

// reserve reports whether the run's other processes have left a rule room for a place. The subject does not count here,
// as the message of one mistake may differ from process to process.
func (s *Filter) reserve(index int, at place) bool {
	if s.Reserve == nil {
		return true
	}
	rule := s.rules[index]
	for slot := range rule.limit {
		if s.Reserve(fmt.Sprintln(index, rule.Rule, at.file, slot), fmt.Sprintln(at.position, at.lines)) {
			return true
		}
	}
	return false
}

// NewlyMatched returns the text of each rule that matches a finding, and has matched none in earlier calls.
// It does not matter whether the rule has a place left for the finding.
func (s *Filter) NewlyMatched(f *finding.Finding) (rules []string) {
	for _, rule := range s.rules {
		if !rule.hasMatched && rule.matches(f) {
			rule.hasMatched = true
			rules = append(rules, rule.String())
		}
	}
	return rules
}

// NewSuspect explains why a race is not covered although a rule lists both of the accesses that were seen:
// it returns a further access that may have a part in it. It returns nil if there is no such rule.
func (s *Filter) NewSuspect(f *finding.Finding) *finding.Related {
	for _, rule := range s.rules {
		if f.Race == nil || rule.Accesses == "" || !rule.matchesApartFromAccesses(f) {
			continue
		}
		if access := rule.unlisted(f.Race); access != nil && access.Part == finding.Suspect {
			const text = "a suppression lists these two accesses, but not one that may race with them"
			return &finding.Related{Role: "unlisted-access", Text: text, Stack: access.Stack}
		}
	}
	return nil
}
