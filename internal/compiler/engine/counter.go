package engine

import (
	"sync"

	"clinic/internal/compiler/ir"
)

// A Router is a Host that can decide once, for all the notices of one ir.Notify, what becomes of them.
type Router interface {
	// Route returns a route that is valid for as long as the host is.
	Route(notify *ir.Value) Route
}

// A Route takes the notices of one ir.Notify on one thread, in place of Host.Notify.
type Route struct {
	// Deliver takes one notice. It must neither change nor keep the arguments.
	Deliver func(item Item, args []uint64)
	// Counter, unless it is nil, has cells in which a runner may count notices instead of delivering them.
	Counter *Counter
}

// RouteOf returns the route of an ir.Notify for any host.
func RouteOf(host Host, notify *ir.Value) Route {
	if router, ok := host.(Router); ok {
		return router.Route(notify)
	}
	return Route{Deliver: func(item Item, args []uint64) { host.Notify(notify, item, args) }}
}

// A Counter sums up those notices of one ir.Notify that tell the host nothing new. A bug in a hot loop gives billions
// of them. The host adds and replaces cells while it is being called, and reads their sums when it needs them.
// Generated code reads and writes the cells too.
type Counter struct {
	Cells []Cell
	// ClassArgs has the positions of the arguments that must equal a cell's Class. Either may be NoArg.
	ClassArgs [2]int
	// OffsetArg is the position of the I64 argument that must lie in a cell's Offsets, or NoArg.
	OffsetArg int
	// Guard is held by Go code while it counts, as another thread may be reading the sums.
	Guard *sync.Mutex
}

// NoArg is the position of an argument that does not exist. Its value counts as 0.
const NoArg = -1

// A Cell counts the notices of one class. It holds nothing but 64-bit words, and fills a cache line.
type Cell struct {
	Class   [2]uint64
	Offsets Span
	// From is the lowest work-item whose notices the cell takes. See Item.Number.
	From uint64

	Count uint64
	// Least and Greatest are the extremes of the offsets that were counted.
	Least, Greatest int64
}

// A Span is the numbers from First up to Last inclusive. If Last is the lesser, it goes on from the greatest int64 to
// the least.
type Span struct{ First, Last int64 }

// Has reports whether a number lies in the span.
func (s Span) Has(n int64) bool { return uint64(n-s.First) <= uint64(s.Last-s.First) }

// Select returns the class and the offset among the arguments of a notice.
func (c *Counter) Select(args []uint64) (class [2]uint64, offset int64) {
	at := func(position int) uint64 {
		if position == NoArg {
			return 0
		}
		return args[position]
	}
	return [2]uint64{at(c.ClassArgs[0]), at(c.ClassArgs[1])}, int64(at(c.OffsetArg))
}

// Find returns the index of the cell for a class and an offset, or -1.
func (c *Counter) Find(class [2]uint64, offset int64) int {
	for i := range c.Cells {
		if c.Cells[i].IsFor(class, offset) {
			return i
		}
	}
	return -1
}

// IsFor reports whether the cell is the one for a class and an offset.
func (c *Cell) IsFor(class [2]uint64, offset int64) bool {
	return c.Class[1] == class[1] && c.Class[0] == class[0] && c.Offsets.Has(offset)
}

// Add counts one notice.
func (c *Cell) Add(offset int64) {
	c.Count++
	c.Least = min(c.Least, offset)
	c.Greatest = max(c.Greatest, offset)
}
