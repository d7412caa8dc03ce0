package kernel

import (
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// probeCounters counts the notices of probes on one thread. The zero value is ready.
type probeCounters struct {
	routes map[int]engine.Route // by the number of the probe's counter
	guard  sync.Mutex           // the engines need one, although no other thread reads the cells
}

// route gives a probe a single cell that takes all its notices, so that machine code can count without a call to Go.
func (p *probeCounters) route(notify *ir.Value) engine.Route {
	number := int(opt.CoverageTopic.Operand(notify, "Counter").Int)
	if route, known := p.routes[number]; known {
		return route
	}
	counter := &engine.Counter{
		Cells: make([]engine.Cell, 1), ClassArgs: [2]int{engine.NoArg, engine.NoArg}, OffsetArg: engine.NoArg,
		Guard: &p.guard,
	}
	if p.routes == nil {
		p.routes = map[int]engine.Route{}
	}
	p.routes[number] = engine.Route{Counter: counter, Deliver: func(engine.Item, []uint64) { counter.Cells[0].Count++ }}
	return p.routes[number]
}

// addTo adds the counts to those of a launch, which may be nil, and returns the sums.
func (p *probeCounters) addTo(counts map[int]uint64) map[int]uint64 {
	if counts == nil && p.routes != nil {
		counts = make(map[int]uint64, len(p.routes))
	}
	for number, route := range p.routes {
		counts[number] += route.Counter.Cells[0].Count
	}
	return counts
}
