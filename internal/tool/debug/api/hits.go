package api

import (
	"fmt"
	"regexp"
	"strconv"
)

var hitsPattern = regexp.MustCompile(`^\s*(==|>=|<=|>|<|%|)\s*(\d+)\s*$`)

// ParseHits reads the Hits of a Filter.
func ParseHits(text string) (passes func(hits uint64) bool, err error) {
	if text == "" {
		text = "0"
	}
	if match := hitsPattern.FindStringSubmatch(text); match != nil {
		if n, err := strconv.ParseUint(match[2], 10, 64); err == nil && (n > 0 || match[1] != "%") {
			return map[string]func(uint64) bool{
				"":   func(hits uint64) bool { return hits >= n },
				">=": func(hits uint64) bool { return hits >= n },
				"==": func(hits uint64) bool { return hits == n },
				"<=": func(hits uint64) bool { return hits <= n },
				">":  func(hits uint64) bool { return hits > n },
				"<":  func(hits uint64) bool { return hits < n },
				"%":  func(hits uint64) bool { return hits%n == 0 },
			}[match[1]], nil
		}
	}
	return nil, fmt.Errorf("%+q is no test of a hit count; write a number, after one of == >= > <= < %%", text)
}
