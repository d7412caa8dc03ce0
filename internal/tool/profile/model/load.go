package model

import (
	"math"
	"slices"

	"clinic/internal/report/profile/data"
)

// A resource is something that can limit the speed of a launch. Those before loadStore are the arithmetic pipelines.
type resource int

const (
	issueSlots resource = iota
	floatUnit
	integerUnit
	doubleUnit
	specialUnit
	loadStore
	barrierUnit
	l2Cache
	deviceMemory
	atomicUnits
	dispatch
	latency
	resourceCount
)

var resourceNames = [resourceCount]data.Resource{
	data.Issue, data.FloatUnit, data.IntegerUnit, data.DoubleUnit, data.SpecialUnit, data.LoadStore, data.BarrierUnit,
	data.L2, data.Memory, data.Atomics, data.Dispatch, data.Latency,
}

// A load gives for each resource the cycles that the launch would take if that resource were its only limit.
type load [resourceCount]float64

func (l *load) add(other *load, times float64) {
	for i := range l {
		l[i] += other[i] * times
	}
}

// overlap says how well resources work side by side. The time of a launch is the p-norm of its loads, with p = overlap.
// That is about the greatest load, and more where two are close: 100 and 50 cycles give 100.3, but 100 and 100 give
// 112.
const overlap = 6

// cycles returns the time of a launch with this load.
func (l *load) cycles() float64 {
	sum := 0.0
	for _, cycles := range l[loadStore:] {
		sum += math.Pow(max(cycles, 0), overlap)
	}
	return math.Pow(sum+math.Pow(max(l[l.busiestPipeline()], 0), overlap), 1.0/overlap)
}

// busiestPipeline returns the arithmetic resource with the greatest load. The pipelines take turns in a fixed rhythm
// and do not delay each other, so only that one counts for the time.
func (l *load) busiestPipeline() resource {
	return resource(slices.Index(l[:loadStore], slices.Max(l[:loadStore])))
}

// shareOf returns the cycles for which l is responsible, where l is a part of the load whole. The shares of all parts
// add up to whole.cycles().
func (l *load) shareOf(whole *load) (cycles float64) {
	for _, part := range l.partsOf(whole) {
		cycles += part
	}
	return cycles
}

// partsOf splits shareOf by resource.
func (l *load) partsOf(whole *load) (parts load) {
	total := whole.cycles()
	for r := range resourceCount {
		if r >= loadStore || r == whole.busiestPipeline() {
			parts[r] = l[r] * math.Pow(ratio(whole[r], total), overlap-1)
		}
	}
	return parts
}
