package api

import (
	"fmt"
	"regexp"
	"strconv"
)

var hitsPattern = regexp.MustCompile(`^\s*(==|>=|<=|>|<|%|)\s*(\d+)\s*$`)

// ParseHits reads the Hits of a Filter: a number after one of ==, >=, >, <=, < and %. The test "% 5" passes every fifth
// hit. A bare number means the same as with >=, and an empty test passes every hit.
func ParseHits(text string) (passes func(hits uint64) bool, err error) {
	if text == "" {
		text = "0"
	}
	malformed := fmt.Errorf("%+q is no test of a hit count; write a number, after one of == >= > <= < %%", text)
	match := hitsPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, malformed
	}
	operator := match[1]
	n, err := strconv.ParseUint(match[2], 10, 64)
	if err != nil || operator == "%" && n == 0 {
		return nil, malformed
	}
	tests := map[string]func(uint64) bool{
		"":   func(hits uint64) bool { return hits >= n },
		">=": func(hits uint64) bool { return hits >= n },
		"==": func(hits uint64) bool { return hits == n },
		"<=": func(hits uint64) bool { return hits <= n },
		">":  func(hits uint64) bool { return hits > n },
		"<":  func(hits uint64) bool { return hits < n },
		"%":  func(hits uint64) bool { return hits%n == 0 },
	}
	return tests[operator], nil
}
