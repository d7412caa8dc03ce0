package api

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// A CountTest chooses among things that are counted from 1, such as hits or launches. It passes the multiples of step
// from first to last.
type CountTest struct{ first, last, step uint64 }

// Passes reports whether the test passes a count.
func (t CountTest) Passes(count uint64) bool {
	return t.first <= count && count <= t.last && count%t.step == 0
}

// Next returns the least count above the given one that passes, if there is one.
func (t CountTest) Next(count uint64) (next uint64, exists bool) {
	next = (max(count+1, t.first) + t.step - 1) / t.step * t.step
	return next, next <= t.last
}

// PassesAll reports whether every count passes.
func (t CountTest) PassesAll() bool { return t.first <= 1 && t.last == math.MaxUint64 && t.step == 1 }

// ParseHits reads the Hits of a Filter: a number after one of ==, >=, >, <=, < and %. The test "% 5" passes every fifth
// hit. A bare number means the same as with >=, and an empty test passes every hit.
func ParseHits(text string) (CountTest, error) { return parseCountTest(text, ">=", "a hit count") }

// ParseLaunches reads the Launches of a Filter. It is like ParseHits, but a bare number means the same as with ==.
func ParseLaunches(text string) (CountTest, error) {
	return parseCountTest(text, "==", "a launch's number")
}

var countPattern = regexp.MustCompile(`^\s*(==|>=|<=|>|<|%|)\s*(\d+)\s*$`)

func parseCountTest(text, defaultOperator, subject string) (CountTest, error) {
	test := CountTest{last: math.MaxUint64, step: 1}
	if text == "" {
		return test, nil
	}
	malformed := fmt.Errorf("%+q is no test of %s; write a number, after one of == >= > <= < %%", text, subject)
	match := countPattern.FindStringSubmatch(text)
	if match == nil {
		return test, malformed
	}
	n, err := strconv.ParseUint(match[2], 10, 63)
	if err != nil || match[1] == "%" && n == 0 {
		return test, malformed
	}
	switch cmp.Or(match[1], defaultOperator) {
	case "==":
		test.first, test.last = n, n
	case ">=":
		test.first = n
	case ">":
		test.first = n + 1
	case "<=":
		test.last = n
	case "<":
		test.last = max(n, 1) - 1
	case "%":
		test.step = n
	}
	return test, nil
}
