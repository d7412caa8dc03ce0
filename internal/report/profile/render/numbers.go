package render

import (
	"fmt"
	"math"
)

// nothing fills a cell for which nothing was counted.
const nothing = "-"

// Percent shows a ratio, which is NaN if nothing was counted.
func Percent(ratio float64) string {
	if math.IsNaN(ratio) {
		return nothing
	}
	return fmt.Sprintf("%.0f%%", 100*ratio)
}

// Count shows a small number in full, and a large one to three digits.
func Count(n uint64) string {
	if n < 10_000 {
		return fmt.Sprint(n)
	}
	return scaled(float64(n)/1e3, "k", "M", "G", "T", "P", "E")
}

// Seconds shows a time to three digits.
func Seconds(seconds float64) string {
	return scaled(math.Round(seconds*1e9), " ns", " µs", " ms", " s")
}

// scaled shows a number to three digits, in the first unit that keeps it below 1000. Each unit is 1000 times the last.
func scaled(x float64, units ...string) string {
	for x >= 999.5 {
		if len(units) == 1 {
			return fmt.Sprintf("%.0f%s", x, units[0])
		}
		x /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.3g%s", x, units[0])
}
