package random

import (
	"fmt"
	"slices"
)

// A numeric is a scalar or vector type.
type numeric struct {
	scalar string
	float  bool
	lanes  int
}

var (
	intType   = numeric{"int", false, 1}
	uintType  = numeric{"uint", false, 1}
	longType  = numeric{"long", false, 1}
	ulongType = numeric{"ulong", false, 1}
	shortType = numeric{"short", false, 1}
	floatType = numeric{"float", true, 1}

	scalars = []numeric{
		{"char", false, 1}, {"uchar", false, 1}, shortType, {"ushort", false, 1}, intType, intType, uintType, uintType,
		longType, ulongType, floatType, floatType, {"double", true, 1},
	}
)

func (t numeric) String() string {
	if t.lanes == 1 {
		return t.scalar
	}
	return fmt.Sprint(t.scalar, t.lanes)
}

func (t numeric) times(lanes int) numeric { return numeric{t.scalar, t.float, lanes} }

func (g *generator) scalar() numeric { return pick(g, scalars...) }

func (g *generator) numeric() numeric {
	return g.scalar().times(pick(g, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 4, 8))
}

type access int

const (
	writable access = iota
	readOnly
	uniform // read-only, and the same for a whole group
)

type variable struct {
	name string
	numeric
	access access
}

type array struct {
	name, space string
	element     numeric
	length      int
	access      access
	large       bool // it has three elements for each work-item, and some more
}

// A scope is what a statement may use. It is a value: extending one leaves the enclosing one as it was.
type scope struct {
	variables []variable
	arrays    []array
	records   []string
	exits     []string // statements that jump away
	depth     int
	inKernel  bool
	// together says that all work-items of a group reach this place, so that it may have a barrier.
	together bool
	// tileInUse says that the tiles are being read, and so must not be written.
	tileInUse bool
}

func with[T any](list []T, more ...T) []T { return slices.Concat(list, more) }

func matching[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

func (s scope) withRecord(name string) scope {
	s.records = with(s.records, name)
	s.variables = with(s.variables, variable{name + ".tag", shortType, writable},
		variable{name + ".pair", floatType.times(2), writable}, variable{name + ".wide", longType, writable})
	s.arrays = with(s.arrays, array{name: name + ".list", space: "private", element: intType, length: 3})
	return s
}

// uniformPart returns a scope whose expressions have one value in a whole group.
func (s scope) uniformPart() scope {
	return scope{
		variables: matching(s.variables, func(v variable) bool { return v.access == uniform }),
		arrays:    matching(s.arrays, func(a array) bool { return a.access == uniform }),
	}
}

// hasID reports whether i, the number of the work-item, may be used.
func (s scope) hasID() bool {
	return slices.ContainsFunc(s.variables, func(v variable) bool { return v.name == "i" })
}

// enter returns the scope of a nested statement, and that of the expressions which control it.
func (g *generator) enter(s scope) (inner, control scope) {
	inner, control = s, s
	inner.depth++
	if g.chance(40) {
		control = s.uniformPart()
	} else if s.together {
		inner.together = false
		inner.exits = nil // a jump could pass a barrier
	}
	return inner, control
}
