package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"clinic/internal/report/profile/data"
	"clinic/internal/report/profile/render"
)

// The area of the bars, in the units of the picture.
const (
	barsLeft, barsRight = 130.0, 1080.0
	maxLanes            = 64
	colors              = 6
	minBarWidth         = 1.0
	characterWidth      = 7.0
)

// A timeline has bars in lanes, over an axis of time.
type timeline struct {
	Subject      string
	Lanes        []lane
	OmittedLanes int
	Ticks        []tick
	BarHeight    float64
	Height       float64 // of the lanes
}

type lane struct {
	Name string
	Y    float64
	Bars []bar
}

type bar struct {
	X, Width    float64
	Color       int // 0 for a transfer
	Label, Text string
	Merged      int // further bars that it hides
}

// An interval is a bar before it is placed.
type interval struct {
	lane            [2]int // a process and a queue, or a unit and a slot
	start, duration float64
	color           int
	label, text     string
}

func commandTimeline(p *data.Profile) *timeline {
	var intervals []interval
	kernelColors := map[string]int{}
	processes := 1
	for _, c := range p.Commands {
		i := interval{
			lane: [2]int{c.Process, c.Queue}, start: c.Start, duration: c.Duration,
			label: c.Name, text: c.Name + ": " + render.Seconds(c.Duration),
		}
		if c.Kernel {
			kernelColors[c.Name] = cmp.Or(kernelColors[c.Name], len(kernelColors)%colors+1)
			i.color = kernelColors[c.Name]
		} else if c.Bytes > 0 {
			i.text += ", " + withPrefix(float64(c.Bytes), "B")
		}
		intervals = append(intervals, i)
		processes = max(processes, c.Process)
	}
	return newTimeline(intervals, 26, func(lane [2]int) string {
		if processes > 1 {
			return fmt.Sprintf("process %d, queue %d", lane[0], lane[1])
		}
		return fmt.Sprintf("queue %d", lane[1])
	})
}

// wavefrontTimeline shows the longest launch that has wavefronts to show.
func wavefrontTimeline(p *data.Profile) *timeline {
	var longest data.Command
	for _, c := range p.Commands {
		if len(c.Wavefronts) > 0 && c.Duration > longest.Duration {
			longest = c
		}
	}
	var intervals []interval
	for _, s := range longest.Wavefronts {
		intervals = append(intervals, interval{
			lane: [2]int{s.Unit, s.Slot}, start: s.Start, duration: s.Duration, color: int(s.Group%colors) + 1,
			text: fmt.Sprintf("wavefront %d of group %d: %s", s.Wavefront, s.Group, render.Seconds(s.Duration)),
		})
	}
	t := newTimeline(intervals, 5, func(lane [2]int) string { return fmt.Sprintf("unit %d, slot %d", lane[0], lane[1]) })
	if t != nil {
		t.Subject = longest.Name
		for i := range t.Lanes {
			if i%8 != 0 { // the lanes are too thin for a name each
				t.Lanes[i].Name = ""
			}
		}
	}
	return t
}

// newTimeline returns nil if there is nothing to show.
func newTimeline(intervals []interval, laneHeight float64, name func(lane [2]int) string) *timeline {
	byLane := map[[2]int][]interval{}
	for _, i := range intervals {
		byLane[i.lane] = append(byLane[i.lane], i)
	}
	keys := slices.SortedFunc(maps.Keys(byLane), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	t := &timeline{OmittedLanes: max(len(keys)-maxLanes, 0), BarHeight: laneHeight * 0.8}
	keys = keys[:len(keys)-t.OmittedLanes]
	var end float64
	for _, key := range keys {
		for _, i := range byLane[key] {
			end = max(end, i.start+i.duration)
		}
	}
	if end == 0 {
		return nil
	}
	scale := (barsRight - barsLeft) / end
	for _, key := range keys {
		t.Lanes = append(t.Lanes, lane{name(key), t.Height, placeBars(byLane[key], scale)})
		t.Height += laneHeight
	}
	step := roundStep(end / 8)
	for n := 0.0; n*step <= end; n++ {
		t.Ticks = append(t.Ticks, tick{barsLeft + n*step*scale, render.Seconds(n * step)})
	}
	return t
}

// placeBars turns the intervals of a lane into bars. It merges thin bars that would hide each other,
// which bounds the size of the page.
func placeBars(intervals []interval, scale float64) (bars []bar) {
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	for _, i := range intervals {
		b := bar{X: barsLeft + i.start*scale, Width: max(i.duration*scale, minBarWidth), Color: i.color, Text: i.text}
		if n := len(bars); n > 0 && b.Width == minBarWidth && b.X < bars[n-1].X+minBarWidth {
			bars[n-1].Merged++
			continue
		}
		if b.Width > characterWidth*float64(len(i.label)+1) {
			b.Label = i.label
		}
		bars = append(bars, b)
	}
	return bars
}

// roundStep rounds a step up to 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}
