package oracle

import (
	"fmt"
	"slices"
	"strconv"
)

// An expr is an expression of type int. A comparison gives 0 or 1.
type expr interface {
	fmt.Stringer
	eval(values) int
	variables() []variable
}

// values has the variables of one work-item. One that has not been set is zero.
type values map[variable]int

type constant int

func (c constant) String() string      { return strconv.Itoa(int(c)) }
func (c constant) eval(values) int     { return int(c) }
func (constant) variables() []variable { return nil }

type variable string

// Every kernel has these variables. Its others hold what atomic operations have read.
const (
	globalID variable = "g"
	localID  variable = "l"
	groupID  variable = "group"
	// role is a permutation of the global ids. It comes from a buffer, so the prover cannot see through it.
	role variable = "role"
	// round counts the iterations of a loop. Loops do not nest.
	round variable = "i"
)

func (v variable) String() string        { return string(v) }
func (v variable) eval(in values) int    { return in[v] }
func (v variable) variables() []variable { return []variable{v} }

type operation struct {
	left     expr
	operator string
	right    expr
}

var operators = map[string]func(a, b int) int{
	"+":  func(a, b int) int { return a + b },
	"-":  func(a, b int) int { return a - b },
	"*":  func(a, b int) int { return a * b },
	"/":  func(a, b int) int { return a / b },
	"%":  func(a, b int) int { return a % b },
	"==": func(a, b int) int { return truth(a == b) },
	"!=": func(a, b int) int { return truth(a != b) },
	"<":  func(a, b int) int { return truth(a < b) },
	">=": func(a, b int) int { return truth(a >= b) },
	"&&": func(a, b int) int { return truth(a != 0 && b != 0) },
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (o operation) eval(in values) int {
	return operators[o.operator](o.left.eval(in), o.right.eval(in))
}

func (o operation) variables() []variable {
	return slices.Concat(o.left.variables(), o.right.variables())
}

func (o operation) String() string {
	return o.operand(o.left) + " " + o.operator + " " + o.operand(o.right)
}

// operand leaves out the parentheses in a conjunction and in a sum of products.
func (o operation) operand(e expr) string {
	inner, isOperation := e.(operation)
	inSum := o.operator == "+" && (inner.operator == "+" || inner.operator == "*")
	if !isOperation || o.operator == "&&" || inSum {
		return e.String()
	}
	return "(" + e.String() + ")"
}

// apply returns "left operator right".
func apply(left expr, operator string, right int) expr {
	if right == 0 && (operator == "+" || operator == "-") || right == 1 && operator == "*" {
		return left
	}
	return operation{left, operator, constant(right)}
}

// plusMultiple returns "base + v * factor".
func plusMultiple(base expr, v variable, factor int) expr {
	if base == constant(0) {
		return apply(v, "*", factor)
	}
	return operation{base, "+", apply(v, "*", factor)}
}

// both returns the conjunction of two conditions. A nil condition is true.
func both(a, b expr) expr {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return operation{a, "&&", b}
}
