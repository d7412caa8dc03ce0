package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"clinic/internal/dev/bench/workload"
)

// starts are the figures that no repetition improves. A first launch includes the build, since platforms differ in
// which of the two compiles the kernel.
var starts = []struct {
	name   string
	figure figure
}{
	{"first launch, cold", func(c cell) time.Duration { return c.cold }},
	{"first launch, warm", func(c cell) time.Duration { return c.cached }},
	{"whole program, cold", func(c cell) time.Duration { return c.wholeCold }},
	{"whole program, warm", func(c cell) time.Duration { return c.wholeCached }},
}

// A summariser makes one cell of the table from a platform's cells in some rows.
type summariser func(rows []row, platform int) string

// Table returns the figures as Markdown.
func (r *Results) Table() string {
	var text strings.Builder
	line := func(label string, cell func(platform int) string) {
		fmt.Fprintf(&text, "| %-32s |", label)
		for i := range r.platforms {
			fmt.Fprintf(&text, " %20s |", cell(i))
		}
		text.WriteByte('\n')
	}
	// A summary that left out a fault would flatter the platform.
	summary := func(label string, rows []row, summarise summariser) {
		if len(rows) == 0 {
			return
		}
		line(label, func(i int) string {
			if slices.ContainsFunc(rows, func(r row) bool { _, ok := r.ratio(i); return !ok }) {
				return "-"
			}
			return summarise(rows, i)
		})
	}
	line("ms (ratio)", func(i int) string { return r.platforms[i] })
	line(strings.Repeat("-", 32), func(int) string { return strings.Repeat("-", 19) + ":" })
	for _, row := range r.rows {
		line(row.Name, row.text)
	}
	sameSet := func(a, b workload.Workload) bool { return a.Set == b.Set }
	for _, first := range slices.CompactFunc(slices.Clone(workload.All), sameSet) {
		members := slices.DeleteFunc(slices.Clone(r.rows), func(r row) bool { return r.Set != first.Set })
		summary(fmt.Sprintf("**geometric mean, %s**", first.Set), members, geometricMean(bestLaunch))
	}
	summary("**worst ratio**", r.rows, worstRatio(bestLaunch))
	for _, start := range starts {
		summary(start.name+", median ms", r.rows, median(start.figure))
		summary(start.name+", mean ratio", r.rows, geometricMean(start.figure))
		summary(start.name+", worst ratio", r.rows, worstRatio(start.figure))
	}
	summary("peak memory, MiB", r.rows, highestPeak)
	line("device", func(i int) string { return r.devices[i] })
	return text.String()
}

func (r row) text(platform int) string {
	c := r.cells[platform]
	ratio, ok := r.ratio(platform)
	switch {
	case errors.Is(c.fault, errWrong):
		return "WRONG"
	case c.fault != nil:
		return "FAILED"
	case platform == 0 || !ok:
		return milliseconds(c.run)
	}
	return fmt.Sprintf("%s (%s)", milliseconds(c.run), rounded(ratio))
}

func geometricMean(f figure) summariser {
	return func(rows []row, platform int) string {
		sum := 0.0
		for _, r := range rows {
			sum += math.Log(r.ratioOf(f, platform))
		}
		return rounded(math.Exp(sum / float64(len(rows))))
	}
}

func worstRatio(f figure) summariser {
	return func(rows []row, platform int) string {
		worst := 0.0
		for _, r := range rows {
			worst = max(worst, r.ratioOf(f, platform))
		}
		return rounded(worst)
	}
}

func median(f figure) summariser {
	return func(rows []row, platform int) string {
		var all []time.Duration
		for _, r := range rows {
			all = append(all, f(r.cells[platform]))
		}
		slices.Sort(all)
		return milliseconds((all[(len(all)-1)/2] + all[len(all)/2]) / 2)
	}
}

func highestPeak(rows []row, platform int) string {
	peak := 0
	for _, r := range rows {
		peak = max(peak, r.cells[platform].peak)
	}
	return fmt.Sprint(peak >> 20)
}

func milliseconds(d time.Duration) string { return rounded(1e3 * d.Seconds()) }

// rounded shows a positive number with at least three significant digits, and no exponent.
func rounded(x float64) string {
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(x)))), x)
}
