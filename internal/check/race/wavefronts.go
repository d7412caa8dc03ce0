package race

import (
	"unsafe"

	"clinic/internal/check/race/order"
	"clinic/internal/compiler/engine"
)

// With --assume-lockstep a wavefront counts as one work-item. A fence in one lane then works by way of an atomic
// operation in another, so the host keeps for the whole wavefront what each work-item otherwise keeps for itself.

// A wavefrontKey names a wavefront of a running group by the address of the group's clock. Later groups use the same
// memory, so the number of keys does not grow with the launch.
type wavefrontKey struct {
	clock     unsafe.Pointer
	wavefront uint64
}

type wavefrontState struct {
	group uint64
	state order.ItemState
	// fences has the last release fence of each kind that any lane has passed.
	fences [order.FenceKinds]order.Bounds
}

func (f *follower) wavefrontOf(item engine.Item, p *presentArgs) *wavefrontState {
	if f.wavefronts == nil {
		f.wavefronts = map[wavefrontKey]*wavefrontState{}
	}
	key := wavefrontKey{p.Clock, item.Local / f.info.Wavefront}
	w := f.wavefronts[key]
	if w == nil || w.group != item.Group {
		w = &wavefrontState{group: item.Group}
		f.wavefronts[key] = w
	}
	return w
}

// shareFences gives both the wavefront and one of its lanes the latest fences that either knows.
func (w *wavefrontState) shareFences(lane *order.WorkItem) {
	for _, kind := range lane.FenceKinds {
		if lane.Fences[kind].Item > w.fences[kind].Item {
			w.fences[kind] = lane.Fences[kind]
		}
		lane.Fences[kind] = w.fences[kind]
	}
}
