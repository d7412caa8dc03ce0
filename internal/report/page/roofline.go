package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"clinic/internal/report/profile/data"
)

// The plot's area, in the units of its picture. The template has the same frame.
const (
	plotLeft, plotRight = 64.0, 590.0
	plotTop, plotBottom = 14.0, 290.0
	maxNamedPoints      = 8
	labelHeight         = 13.0
)

// A roofline plots each kernel's speed against its arithmetic intensity, which is its floating-point operations for
// each byte of memory traffic. The roof is what the device can reach: it rises with the memory's bandwidth from Start
// to Ridge, and from there stays at the peak speed of the arithmetic units.
type roofline struct {
	Start, Ridge    point
	Slope           float64 // of the roof between them, in degrees
	Columns, Rows   []tick
	Points          []kernelPoint
	Omitted         []string // kernels without floating-point work
	Peak, Bandwidth string
}

type point struct{ X, Y float64 }

type tick struct {
	At    float64
	Label string
}

type kernelPoint struct {
	point
	Name, Figures string
	Label         *point // nil if there is no room for the name
	LabelLeft     bool
}

// A logAxis maps the values from 10^low to 10^high to the positions between from and to.
type logAxis struct{ low, high, from, to float64 }

func newLogAxis(from, to float64, values ...float64) logAxis {
	return logAxis{math.Floor(math.Log10(slices.Min(values))), math.Ceil(math.Log10(slices.Max(values))), from, to}
}

func (a logAxis) position(value float64) float64 {
	return a.from + (a.to-a.from)*(math.Log10(value)-a.low)/(a.high-a.low)
}

func (a logAxis) ticks(label func(float64) string) (ticks []tick) {
	for decade := a.low; decade <= a.high; decade += math.Ceil((a.high - a.low) / 8) {
		value := math.Pow10(int(decade))
		ticks = append(ticks, tick{a.position(value), label(value)})
	}
	return ticks
}

func newRoofline(p *data.Profile) *roofline {
	peak, bandwidth := p.Device.PeakFlops, p.Device.PeakBandwidth
	r := &roofline{Peak: withPrefix(peak, "FLOP/s"), Bandwidth: withPrefix(bandwidth, "B/s")}
	ridge := peak / bandwidth
	// A kernel that the caches serve wholly has no finite intensity, and stands at the right.
	intensity := func(k *data.Kernel) float64 { return min(float64(k.Flops)/float64(k.MemoryBytes), 1000*ridge) }
	speed := func(k *data.Kernel) float64 { return float64(k.Flops) / k.Seconds }
	var plotted []*data.Kernel
	// The axes span all the kernels, and some room around the ridge.
	intensities := []float64{ridge / 30, ridge * 3}
	speeds := []float64{peak * 1.5}
	for _, k := range p.Kernels {
		if k.Flops == 0 || k.Seconds <= 0 {
			r.Omitted = append(r.Omitted, k.Name)
			continue
		}
		plotted = append(plotted, k)
		intensities = append(intensities, intensity(k))
		speeds = append(speeds, speed(k))
	}
	x := newLogAxis(plotLeft, plotRight, intensities...)
	least := math.Pow10(int(x.low))
	y := newLogAxis(plotBottom, plotTop, append(speeds, least*bandwidth)...)
	r.Start = point{plotLeft, y.position(least * bandwidth)}
	r.Ridge = point{x.position(ridge), y.position(peak)}
	r.Slope = math.Atan2(r.Ridge.Y-r.Start.Y, r.Ridge.X-r.Start.X) * 180 / math.Pi
	r.Columns = x.ticks(func(v float64) string { return fmt.Sprint(v) })
	r.Rows = y.ticks(func(v float64) string { return withPrefix(v, "") })
	for _, k := range plotted {
		traffic := withPrefix(float64(k.MemoryBytes)/k.Seconds, "B/s")
		figures := fmt.Sprintf("%s, with %s of memory traffic", withPrefix(speed(k), "FLOP/s"), traffic)
		at := point{x.position(intensity(k)), y.position(speed(k))}
		r.add(kernelPoint{point: at, Name: k.Name, Figures: figures})
	}
	return r
}

// add adds a point. The first few get a label, which is moved down until it overlaps no other.
func (r *roofline) add(p kernelPoint) {
	const labelWidth, gap = 140, 9
	if len(r.Points) < maxNamedPoints {
		p.Label = &point{p.X + gap, p.Y + 4}
		p.LabelLeft = p.X > plotRight-labelWidth
		if p.LabelLeft {
			p.Label.X = p.X - gap
		}
		overlaps := func(q kernelPoint) bool {
			return math.Abs(q.Label.X-p.Label.X) < labelWidth && math.Abs(q.Label.Y-p.Label.Y) < labelHeight
		}
		for slices.ContainsFunc(r.Points, overlaps) {
			p.Label.Y += labelHeight / 2
		}
	}
	r.Points = append(r.Points, p)
}

// A resource is a bar in the chart of what a kernel waits for.
type resource struct {
	Name          data.Resource
	Seconds, Part float64 // the part is of the busiest resource's time
}

func resources(k *data.Kernel) (bars []resource) {
	for name, busy := range k.Busy {
		if busy > 0 {
			bars = append(bars, resource{name, busy, busy / k.Busy[k.Bottleneck]})
		}
	}
	slices.SortFunc(bars, func(a, b resource) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Name, b.Name))
	})
	return bars
}
