package suppress

import (
	"cmp"
	"slices"
	"strconv"

	"clinic/internal/core/finding"
)

// A Filter applies rules to the findings of one process. It is not safe for concurrent use.
//
// Text alone cannot tell two equal lines of a function apart, such as two barriers, and line numbers do not survive
// edits. So a rule may say how many places it covers, and the filter remembers which places those turned out to be.
type Filter struct {
	rules []*countedRule
}

type countedRule struct {
	Rule
	limit int // 0 for none
	// taken has the places that the rule has covered so far. The limit applies to each file separately,
	// because each variant of a generated program is a file of its own.
	taken map[string][]place
}

// A place is a line of a file, or a call in a module that has no debug information.
type place struct {
	file     string
	position uint64
}

func placeOf(f *finding.Finding) place {
	frame := f.Place()
	return place{cmp.Or(frame.File, frame.Module), cmp.Or(uint64(frame.Line), frame.Offset)}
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
func (s *Filter) Covers(f *finding.Finding) bool {
	for _, frame := range f.OwnStack() {
		if slices.Contains(commentedKinds(frame.Source), f.Kind) {
			return true
		}
	}
	at := placeOf(f)
	var vacant *countedRule // the first rule that matches and may cover one more place
	for _, rule := range s.rules {
		switch taken := rule.taken[at.file]; {
		case !rule.matches(f):
		case rule.limit == 0 || slices.Contains(taken, at):
			return true
		case vacant == nil && len(taken) < rule.limit:
			vacant = rule
		}
	}
	if vacant != nil {
		vacant.take(at)
	}
	return vacant != nil
}
