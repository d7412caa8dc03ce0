package model

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/report/profile/data"
)

func (e *estimate) seconds(cycles float64) float64 {
	return cycles / (float64(e.device.ClockMHz) * 1e6)
}

func (e *estimate) overhead() float64 { return e.hardware.LaunchMicroseconds / 1e6 }

func (e *estimate) result(locate Locator) *Result {
	k := data.Kernel{
		Name:          e.kernel.Name,
		Place:         locate(e.code.Sites[0]),
		Launches:      1,
		Groups:        e.groups,
		SampledGroups: e.sampled,
		Shape:         e.shape,
		Seconds:       e.overhead() + e.seconds(e.total.cycles()),
		Busy:          map[data.Resource]float64{data.Launch: e.overhead()},
		Notes:         e.notes(),
	}
	for r, cycles := range e.total {
		k.Busy[resourceNames[r]] = e.seconds(cycles)
	}
	k.Bottleneck = data.Busiest(k.Busy)
	places := make([]data.Place, len(e.sites))
	for i, pos := range e.code.Sites {
		s := &e.sites[i]
		path := data.Path{Seconds: e.seconds(s.shareOf(&e.total)), Counters: s.Counters}
		if i == 0 {
			path.Seconds += e.overhead()
		}
		places[i] = locate(pos)
		for ; pos != nil && pos.Caller != nil; pos = pos.Caller {
			path.Callers = append(path.Callers, locate(pos.Caller))
		}
		if path.Seconds > 0 || path.Counters != (data.Counters{}) {
			k.AddPath(places[i], &path, 1)
			k.Add(&s.Counters, 1)
		}
	}
	return &Result{data.Model{Kernel: k, Advice: e.advise(&k, places)}, e.spans()}
}

// notes returns the caveats that the user should know of this estimate.
func (e *estimate) notes() (notes []string) {
	if 2*e.groups < uint64(e.hardware.Units*e.shape.Occupancy.Groups) {
		notes = append(notes, "a launch has too few groups to fill half of the places "+
			"that this occupancy gives on the chip")
	}
	if e.leftWaiting {
		notes = append(notes, "a group waits for a later one, which the model cannot follow, "+
			"so the figures leave out what comes after that wait")
	}
	if e.cutShort {
		notes = append(notes, "a group ran so long that it was cut short, so the figures are too low; "+
			"--exact runs it to its end")
	}
	if e.code.Cooperates && e.sampled < e.groups {
		notes = append(notes, "its groups depend on one another through memory, so the sample is the first ones; "+
			"--exact runs them all")
	}
	if e.code.Registers > e.shape.Registers {
		notes = append(notes, "it seems to need more registers than a work-item can have, "+
			"and the time leaves out the spills")
	}
	for _, param := range e.kernel.Params {
		if param.Kind == ir.ImageParam {
			return append(notes, "the model has no texture unit: it counts image functions as arithmetic and loads, "+
				"so the time is too high")
		}
	}
	return notes
}

// spans returns the timeline's bars for the sampled wavefronts. It places each group where and when it would run if the
// chip gave groups to its units in turn, and all groups took equally long.
func (e *estimate) spans() (spans []data.Span) {
	units := uint64(e.hardware.Units)
	round := e.seconds(e.total.cycles()) / float64(e.rounds())
	stretch := ratio(round, e.clock.longest.cycles)
	for _, p := range e.clock.phases {
		turn := p.group / units
		spans = append(spans, data.Span{
			Unit:      int(p.group % units),
			Slot:      int(turn%e.resident)*len(e.wavefronts) + p.wavefront,
			Group:     p.group,
			Wavefront: p.wavefront,
			Start:     e.overhead() + float64(turn/e.resident)*round + p.start*stretch,
			Duration:  (p.end - p.start) * stretch,
		})
	}
	return spans
}
