package interp

import (
	"cmp"
	"slices"
	"sync/atomic"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A runner runs one group at a time. It keeps its memory from one launch to the next.
type runner struct {
	*program
	host     engine.Host
	stop     *engine.Stop
	grid     engine.Grid
	bindings []engine.Binding // by object, with room for those that Host.Find may add
	localIDs [][3]uint64      // by a work-item's number in its group

	// offsets says, by object, where a local object starts in local,
	// and where a private object starts in a lane's private memory.
	offsets     []uint64
	local       []byte
	privateSize uint64 // for each lane

	group   uint64
	groupID [3]uint64
	// started counts the group's work-items that have started.
	started int
	turn    engine.Turn
	// live has the group's wavefronts that have started and not ended, in order.
	live []*wavefront
	// unused has wavefronts that have ended, so that their memory can serve again.
	unused []*wavefront

	routes     map[*ir.Value]engine.Route // by ir.Notify, for the present host
	noticeArgs []uint64                   // those of the notice that is being delivered
	fences     atomic.Uint32              // changed only to order memory
}

// Start implements engine.Program.
func (p *program) Start(launch *engine.Launch, host engine.Host) (engine.Runner, error) {
	r, _ := p.spare.Get().(*runner)
	if r == nil {
		r = &runner{program: p, offsets: make([]uint64, len(p.objects)), routes: map[*ir.Value]engine.Route{}}
	}
	if r.grid.Local != launch.Grid.Local {
		r.localIDs = r.localIDs[:0]
		for n := range launch.Grid.GroupSize() {
			r.localIDs = append(r.localIDs, engine.Coordinates(n, launch.Grid.Local))
		}
	}
	r.host = host
	r.stop = cmp.Or(launch.Stop, &neverStop)
	r.grid = launch.Grid
	r.bindings = launch.Objects[:cap(launch.Objects)]
	r.local = resized(r.local, r.layOut(ir.Local))
	r.privateSize = r.layOut(ir.Private)
	return r, nil
}

var neverStop engine.Stop

// Close implements engine.Runner.
func (r *runner) Close() {
	// An idle runner must not keep the launch alive.
	r.host = nil
	clear(r.routes)
	r.stop = nil
	r.bindings = nil
	r.dropWavefronts()
	for _, w := range r.unused {
		w.forgetMemories()
	}
	r.spare.Put(r)
}

// Run implements engine.Runner.
func (r *runner) Run(first, end uint64) bool {
	for group := first; group < end; group++ {
		r.Begin(group)
		if _, ok := r.TakeTurn(engine.Turn{}, nil); !ok {
			return false
		}
	}
	return true
}

// startWavefront starts the group's next wavefront.
func (r *runner) startWavefront() (w *wavefront) {
	if last := len(r.unused) - 1; last >= 0 {
		w = r.unused[last]
		r.unused = r.unused[:last]
	} else {
		w = newWavefront(r)
	}
	lanes := min(r.width, len(r.localIDs)-r.started)
	w.start(r.started, lanes)
	r.started += lanes
	r.live = append(r.live, w)
	return w
}

// retire moves the wavefronts that have ended from live to unused.
func (r *runner) retire() {
	r.live = slices.DeleteFunc(r.live, func(w *wavefront) bool {
		if w.ended() {
			r.unused = append(r.unused, w)
		}
		return w.ended()
	})
}

// passBarrier lets the work-items go on from their barriers. Each of them must wait at one or have ended.
func (r *runner) passBarrier() {
	r.checkBarrier()
	for _, w := range r.live {
		w.release()
	}
}

// checkBarrier tells the host if the work-items do not all wait at one barrier.
func (r *runner) checkBarrier() {
	if r.allAt(r.live[0].waiting[0].block) {
		return
	}
	barriers := make([]*ir.Value, len(r.localIDs))
	for _, w := range r.live {
		for _, c := range w.waiting {
			for lane := range c.lanes.all {
				barriers[w.first+lane] = c.block.last.value
			}
		}
	}
	r.host.Diverged(r.group, barriers)
}

// allAt reports whether the whole group waits at the barrier that ends b.
func (r *runner) allAt(b *block) bool {
	arrived := 0
	for _, w := range r.live {
		for _, c := range w.waiting {
			if c.block == b {
				arrived += c.lanes.count()
			}
		}
	}
	return arrived == len(r.localIDs)
}

// reportStop tells the host where the group's work-items stand.
func (r *runner) reportStop() {
	for _, w := range r.live {
		for lane := range r.width {
			if pos, ok := w.position(lane); ok {
				r.host.Stopped(w.item(lane), pos)
			}
		}
	}
	for n := r.started; n < len(r.localIDs); n++ {
		r.host.Stopped(engine.Item{Group: r.group, Local: uint64(n)}, r.entry.pos)
	}
}

// dropWavefronts gives up those that have not ended.
func (r *runner) dropWavefronts() {
	r.unused = append(r.unused, r.live...)
	r.live = r.live[:0]
}
