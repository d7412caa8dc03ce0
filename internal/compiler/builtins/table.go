package builtins

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"clinic/internal/compiler/ir"
)

// A rule lowers the calls of one function.
type rule struct {
	// shape describes the parameters, with a letter for each: i for an integer, r for a floating-point number, n
	// for either, p for a pointer, a for one to a number that can be atomic, m for an image, and a dot for anything.
	// A letter covers both scalars and vectors. Spaces separate alternatives, so "i ii" takes one or two integers.
	shape string
	lower func(*call) scalars
}

// accepts reports whether the parameters fit the rule's shape. If not, the function is an overload that the program
// declared itself.
func (r rule) accepts(params []parameter) bool {
	return slices.ContainsFunc(strings.Split(r.shape, " "), func(shape string) bool {
		return slices.EqualFunc(params, []rune(shape), func(p parameter, letter rune) bool {
			return letter == '.' || strings.ContainsRune(p.letters(), letter)
		})
	})
}

func (p parameter) letters() string {
	switch {
	case p.pointer && p.typ.Size() >= ir.I32.Size():
		return "pa"
	case p.pointer:
		return "p"
	case p.image != 0:
		return "m"
	case p.isReal:
		return "rn"
	default:
		return "in"
	}
}

// rules is the table of built-in functions.
var rules = sync.OnceValue(func() map[string]rule {
	table := map[string]rule{}
	for _, family := range []func() map[string]rule{
		workItemRules, fenceRules, atomicRules, asyncRules, genericRules, workGroupRules, subGroupRules, imageRules,
		integerRules, bitRules, dotProductRules, commonRules, mathRules, geometricRules, relationalRules,
	} {
		maps.Copy(table, family())
	}
	return table
})

// findRule returns the rule for a function. Conversions and vloadn and vstoren have types and rounding modes in
// their names, so their rules are made from the name and are not in the table.
func findRule(name string) (rule, bool) {
	if c, ok := parseConversion(name); ok {
		return c.rule(), true
	}
	if r, ok := vectorDataRule(name); ok {
		return r, true
	}
	r, ok := rules()[name]
	return r, ok
}
