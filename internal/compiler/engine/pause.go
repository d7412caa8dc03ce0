package engine

import "iter"

// A Turn says when the wavefronts of a group pause at an ir.Yield.
type Turn struct {
	// Patience is the most Yields that a wavefront passes without a pause.
	Patience uint64
	// IgnoreStalls lets it pass even those whose first argument is true in all its lanes.
	IgnoreStalls bool
}

// MaxPatience is a Turn.Patience at which the pauses cost little beside the rounds of a loop.
const MaxPatience = 64

// A Pause is a wavefront that stands at an ir.Yield, so that others can run.
type Pause struct {
	// Yield is the Int of that operation.
	Yield uint64
	// First is the wavefront's first work-item. Lanes has a bit for each one that has come to the Yield.
	First Item
	Lanes uint64
	// Idle says that both arguments of the Yield were true in all those lanes. They have gone round their loop
	// once since they last paused there, and have changed nothing.
	Idle bool
}

// Items visits the work-items that have come to the Yield.
func (p Pause) Items() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for lane := uint64(0); p.Lanes>>lane != 0; lane++ {
			if p.Lanes>>lane&1 != 0 && !yield(Item{Group: p.First.Group, Local: p.First.Local + lane}) {
				return
			}
		}
	}
}
