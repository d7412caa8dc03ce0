// Package variant keeps the code that has been compiled for the launches of one kernel.
//
// The prover decides for each launch which checks cannot fail, and code is compiled without those. Such code is a
// variant. It serves any later launch that has the same shape, and whose facts its own facts cover. The shape is
// whatever else the compiler was told, such as the size of the groups.
//
// A kernel whose launches keep differing must not compile for ever. So only the first few variants of a shape are made
// to measure, and each later one covers all before it. For example, with two exact variants:
//
//	launch 1 may overrun a    variant 1 checks a
//	launch 2 may overrun b    variant 2 checks b
//	launch 3 may overrun c    variant 3 checks a, b and c
//
// Nothing here is safe for concurrent use.
package variant

import (
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
)

// A Cache has the variants of one kernel.
type Cache[Shape comparable, Code any] struct {
	// Exact is how many variants of one shape are made to measure. The first always is.
	Exact int

	variants []variant[Shape, Code]
}

type variant[Shape comparable, Code any] struct {
	shape Shape
	facts *prove.Facts
	code  Code
}

// Find returns code that is right for a launch. No other such code is made for only a part of its launches.
func (c *Cache[Shape, Code]) Find(shape Shape, facts *prove.Facts) (code Code, found bool) {
	return c.FindAmong(shape, facts, func(Code) bool { return true })
}

// FindAmong is Find for those variants whose code suits the caller.
func (c *Cache[Shape, Code]) FindAmong(shape Shape, facts *prove.Facts, suits func(Code) bool) (code Code, found bool) {
	var best *prove.Facts
	for _, v := range c.variants {
		if v.shape == shape && v.facts.Covers(facts) && (best == nil || best.Covers(v.facts)) && suits(v.code) {
			best = v.facts
			code = v.code
		}
	}
	return code, best != nil
}

// Add makes code for a launch for which Find has none. Compile gets the facts that the code may rely on.
func (c *Cache[Shape, Code]) Add(
	shape Shape, facts *prove.Facts, compile func(*prove.Facts) (Code, error),
) (Code, error) {
	general := facts
	for _, v := range c.variants {
		if v.shape == shape {
			general = general.Join(v.facts)
		}
	}
	if c.Count(shape) >= c.Exact {
		facts = general
	}
	return c.AddExact(shape, facts, compile)
}

// AddExact makes code to measure, however many variants there are.
func (c *Cache[Shape, Code]) AddExact(
	shape Shape, facts *prove.Facts, compile func(*prove.Facts) (Code, error),
) (Code, error) {
	code, err := compile(facts)
	if err == nil {
		c.variants = append(c.variants, variant[Shape, Code]{shape, facts, code})
	}
	return code, err
}

// Count returns how many variants have a shape.
func (c *Cache[Shape, Code]) Count(shape Shape) (count int) {
	for _, v := range c.variants {
		if v.shape == shape {
			count++
		}
	}
	return count
}

// All yields the code of each variant.
func (c *Cache[Shape, Code]) All(yield func(Code) bool) {
	for _, v := range c.variants {
		if !yield(v.code) {
			return
		}
	}
}

// A Memo remembers what was decided for recent launches, so that a launch like an earlier one needs no proof.
// Launches are alike if they have the same shape, and agree in all that the prover reads. The zero value is ready.
type Memo[Shape comparable, Decision any] struct {
	decisions map[memoKey[Shape]]Decision
	buffer    []byte // for the prover's key, so that looking one up allocates nothing
}

type memoKey[Shape comparable] struct {
	shape  Shape
	inputs string
}

// maxDecisions bounds the memory for a kernel whose arguments keep changing.
const maxDecisions = 256

// Get returns the decision for a launch. It calls decide if it remembers none.
func (m *Memo[Shape, Decision]) Get(
	prover *prove.Prover, shape Shape, launch *engine.Launch, decide func() (Decision, error),
) (Decision, error) {
	m.buffer = prover.AppendKey(m.buffer[:0], launch)
	if decision, known := m.decisions[memoKey[Shape]{shape, string(m.buffer)}]; known {
		return decision, nil
	}
	decision, err := decide()
	if err != nil {
		return decision, err
	}
	if m.decisions == nil || len(m.decisions) == maxDecisions {
		m.decisions = map[memoKey[Shape]]Decision{}
	}
	m.decisions[memoKey[Shape]{shape, string(m.buffer)}] = decision
	return decision, nil
}
