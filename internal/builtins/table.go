package builtins

import (
	"maps"
	"strings"
	"sync"
)

// A rule lowers the calls of one function.
type rule struct {
	// shape has a letter for each parameter: i for integers, r for floating-point
	// numbers, n for either, and p for a pointer. Scalars and vectors are alike.
	shape string
	lower func(*call) scalars
}

// accepts tells the built-in function from an overload that the program declared itself.
func (r rule) accepts(params []parameter) bool {
	if len(params) != len(r.shape) {
		return false
	}
	for i, param := range params {
		letters := "in"
		if param.pointer {
			letters = "p"
		} else if param.isReal {
			letters = "rn"
		}
		if !strings.Contains(letters, r.shape[i:i+1]) {
			return false
		}
	}
	return true
}

// rules is the table of built-in functions.
var rules = sync.OnceValue(func() map[string]rule {
	table := map[string]rule{}
	for _, family := range []func() map[string]rule{
		workItemRules, synchronisationRules, atomicRules, asyncRules,
		integerRules, commonRules, mathRules, geometricRules, relationalRules,
	} {
		maps.Copy(table, family())
	}
	return table
})

// findRule also knows the functions that have their types and rounding modes in their names.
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
