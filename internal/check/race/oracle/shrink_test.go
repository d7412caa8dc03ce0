package oracle

import (
	"slices"
	"strings"
)

// shrink removes statements from a kernel for as long as it fails in the same way. It returns the last failure, which
// has a listing of its own, or nil if the kernel does not fail again by itself.
func (s setup) shrink(p *program, failure *trial) *trial {
	symptom := func(t *trial) string { return strings.Fields(t.mismatches[0])[0] }
	fails := func(candidate *program) *trial {
		if !candidate.isValid() {
			return nil
		}
		trials, err := s.try([]*program{candidate}, failure.engine)
		if err != nil {
			return nil
		}
		if t := firstFailure(trials[0]); t != nil && symptom(t) == symptom(failure) {
			return t
		}
		return nil
	}
	smallest := fails(p)
	for next := 0; smallest != nil && next < len(flatten(p.body)); {
		candidate := *p
		candidate.body = without(p.body, flatten(p.body)[next])
		if t := fails(&candidate); t != nil {
			p, smallest = &candidate, t
		} else {
			next++
		}
	}
	return smallest
}

// without returns a copy of some statements that lacks one. A wait goes together with its copies, and a branch or a
// loop with its last statement.
func without(statements []*statement, removed *statement) (kept []*statement) {
	for _, s := range statements {
		if s == removed || removed.op == waitForCopies && s.event == removed.event {
			continue
		}
		clone := *s
		clone.body = without(s.body, removed)
		clone.otherwise = without(s.otherwise, removed)
		isEmpty := slices.Contains([]op{branch, loop}, s.op) && len(clone.body)+len(clone.otherwise) == 0
		if !isEmpty {
			kept = append(kept, &clone)
		}
	}
	return kept
}
