package check

import (
	"slices"
	"sync"

	"clinic/internal/engine"
	"clinic/internal/ir"
)

// Stamps know only of barriers. Where a kernel may also order accesses through atomic operations, the host
// follows every access to the space in question, and works out what happens before what.
const (
	accessTopic  = "access"  // the object, the granule's offset, the site, the epoch, and the value written
	fenceTopic   = "fence"   // no object, the flags, the order, the scope, and the local and the global epoch
	releaseTopic = "release" // before an atomic write: the object, the offset, and the same
	acquireTopic = "acquire" // likewise after an atomic read
)

// orderedSpaces returns the fence flags of the spaces that more than barriers may order.
func orderedSpaces(f *ir.Function, accesses []*access, lenient map[*ir.Value]bool) (flags uint64) {
	const both = ir.FenceLocal | ir.FenceGlobal
	atomics := false
	for _, a := range accesses {
		if atomics = atomics || lenient[a.Value]; a.Op != ir.Update {
			continue
		}
		atomicity := a.Aux.(ir.Atomicity)
		if atomics = true; atomicity.Order != ir.Relaxed || atomicity.Scope == ir.WavefrontScope {
			return both
		}
		if atomicity.Scope == ir.GroupScope && a.extent.Space != ir.Local {
			flags |= ir.FenceGlobal // it is not atomic for other groups
		}
	}
	for v := range f.Values {
		if v.Op == ir.Fence && atomics || v.IsWavefrontBarrier() {
			fenced, known := v.Args[0].Constant(nil, 0)
			if flags |= fenced; !known {
				return both
			}
		}
	}
	return flags & both
}

func (r *racePass) announceOrdering(v *ir.Value) {
	if v.Op != ir.Fence && v.Op != ir.Update && !r.lenient[v] {
		return
	}
	announce := func(topic string, condition, object, second *ir.Value) {
		atomicity, _ := v.Aux.(ir.Atomicity)
		needed := r.EmitAux(ir.Contested, ir.I1, ir.Extent{}, r.Func.NoObject(), r.Const(ir.I64, 0), condition)
		notify(r.Builder, needed, ir.Notice{Topic: topic}, object, second, r.Const(ir.I8, uint64(atomicity.Order)),
			r.Const(ir.I8, uint64(atomicity.Scope)), r.epoch(ir.FenceLocal), r.epoch(ir.FenceGlobal))
	}
	if v.Op == ir.Fence {
		announce(fenceTopic, r.Func.Bool(true), r.Func.NoObject(), v.Args[0])
		return
	}
	a := &access{Value: v}
	if a.mode()&ir.Writes != 0 {
		announce(releaseTopic, a.inside(), a.object(), a.offset())
	}
	r.Append(v)
	if a.mode()&ir.Reads != 0 {
		announce(acquireTopic, a.inside(), a.object(), a.offset())
	}
}

// An ordering is the happens-before relation of one launch.
//
// Vector clocks would grow with the square of the work-items that draw a ticket from one counter. So each atomic
// location numbers its releases instead, and a work-item knows how many of each location's it has acquired.
type ordering struct {
	mutex     sync.Mutex
	groups    map[uint64]*groupHistory
	locations map[location]*releaseChain
	granules  map[location]*granuleHistory
}

// A location is an address, in one group's local memory or in what all share.
type location struct{ address, group uint64 }

func locate(subject Subject, e *event) location {
	at := location{address: subject.Address + e.args[1]}
	if subject.Space == ir.Local {
		at.group = e.item.Group
	}
	return at
}

// knowledge has, for each location, how many of its releases happened before.
type knowledge map[*releaseChain]int

type releaseChain struct {
	length  int
	byFence bool // some release was a fence and a relaxed write
	// inherited is what its releasers knew.
	inherited knowledge
}

// A moment is a point in a work-item's life.
type moment struct {
	local  uint64    // the work-item
	clock  int       // its fences and releases so far
	epochs [2]uint64 // local, then global
}

// A release publishes what its work-item did before a moment, and what its group did in earlier epochs.
type release struct {
	moment
	flags uint64
	scope ir.Scope
	chain *releaseChain
	index int
}

type groupHistory struct {
	items    map[uint64]*itemHistory
	releases []release
	acquired []acquisition // which the next barrier shares with the whole group
}

type acquisition struct {
	epochs [2]uint64
	knows  knowledge
}

type itemHistory struct {
	clock           int
	wavefrontEpochs [2]int // the barriers of its wavefront that have fenced each space
	knows           knowledge
	releases        []int // its own among the group's
	// fence is the last one that released, which later atomic writes publish.
	fence release
	// pending is what relaxed reads have seen, which a later fence acquires.
	pending knowledge
}

type pastAccess struct {
	raceAccess
	clock, wavefrontEpoch int
	releases              int // that its group had made
	epoch                 uint64
}

// A granuleHistory has the accesses that no later one has superseded, up to maxHistory.
type granuleHistory []pastAccess

const maxHistory = 8

func (k *knowledge) note(chain *releaseChain, length int) {
	if *k == nil {
		*k = knowledge{}
	}
	if length > (*k)[chain] {
		(*k)[chain] = length
	}
}

func (k *knowledge) learn(other knowledge) {
	for chain, length := range other {
		k.note(chain, length)
	}
}

// learnChain learns all that a location has published.
func (k *knowledge) learnChain(chain *releaseChain) {
	k.learn(chain.inherited)
	k.note(chain, chain.length)
}

func (o *ordering) history(item engine.Item) (*groupHistory, *itemHistory) {
	if o.groups == nil {
		o.groups, o.locations, o.granules = map[uint64]*groupHistory{}, map[location]*releaseChain{}, map[location]*granuleHistory{}
	}
	group := o.groups[item.Group]
	if group == nil {
		group = &groupHistory{items: map[uint64]*itemHistory{}}
		o.groups[item.Group] = group
	}
	if group.items[item.Local] == nil {
		group.items[item.Local] = &itemHistory{}
	}
	return group, group.items[item.Local]
}

// known returns the parts of what a work-item knows in an epoch of one space.
func (g *groupHistory) known(item *itemHistory, space int, epoch uint64) []knowledge {
	parts := []knowledge{item.knows}
	for _, a := range g.acquired {
		if a.epochs[space] < epoch {
			parts = append(parts, a.knows)
		}
	}
	return parts
}

// acquiring returns what the group has acquired in its present epochs.
func (g *groupHistory) acquiring(epochs [2]uint64) *knowledge {
	if last := len(g.acquired) - 1; last < 0 || g.acquired[last].epochs != epochs {
		g.acquired = append(g.acquired, acquisition{epochs: epochs})
	}
	return &g.acquired[len(g.acquired)-1].knows
}

// synchronise follows a fence, or one half of an atomic operation.
func (o *ordering) synchronise(s *Scene, e *event) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	group, item := o.history(e.item)
	order, scope, epochs := ir.Order(e.args[2]), ir.Scope(e.args[3]), [2]uint64(e.args[4:])
	if e.Topic != acquireTopic && order&ir.Release != 0 {
		item.clock++
	}
	now := release{moment: moment{e.item.Local, item.clock, epochs}, flags: ir.FenceLocal | ir.FenceGlobal, scope: scope}
	if e.Topic == fenceTopic {
		for space := range item.wavefrontEpochs {
			if scope == ir.WavefrontScope && e.args[1]&(ir.FenceLocal<<space) != 0 {
				item.wavefrontEpochs[space]++
			}
		}
		if now.flags = e.args[1]; order&ir.Release != 0 {
			item.fence = now
		}
		if order&ir.Acquire != 0 && len(item.pending) > 0 {
			item.knows.learn(item.pending)
			group.acquiring(epochs).learn(item.pending)
		}
		return
	}
	at := locate(s.Subject(e.object()), e)
	chain := o.locations[at]
	switch {
	case e.Topic == releaseTopic:
		if order&ir.Release == 0 { // a barrier is a fence too, for what the whole group did before it
			now = item.fence
			now.local, now.epochs = e.item.Local, epochs
			now.flags |= min(epochs[0], 1)*ir.FenceLocal | min(epochs[1], 1)*ir.FenceGlobal
		}
		if now.flags == 0 {
			return
		}
		if chain == nil {
			chain = &releaseChain{}
			o.locations[at] = chain
		}
		now.chain, now.index = chain, chain.length
		chain.length++
		for _, part := range group.known(item, 1, epochs[1]) {
			chain.inherited.learn(part)
		}
		chain.byFence = chain.byFence || order&ir.Release == 0
		item.releases, group.releases = append(item.releases, len(group.releases)), append(group.releases, now)
	case chain == nil:
	// OpenCL C 1.2 has no acquiring operation, and programs that publish with a fence seldom put one on this side.
	case order&ir.Acquire != 0 || chain.byFence:
		item.knows.learnChain(chain)
		group.acquiring(epochs).learnChain(chain)
	default:
		item.pending.learnChain(chain)
	}
}

// access records an access, and returns an earlier one that it races with.
func (o *ordering) access(s *Scene, e *event) (found race, raced bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	subject, space := s.Subject(e.object()), 1
	if subject.Space == ir.Local {
		space = 0
	}
	group, item := o.history(e.item)
	own := pastAccess{raceAccess{&s.Inserted.stamps.sites[e.args[2]], e.item, e.args[4]}, item.clock, item.wavefrontEpochs[space], len(group.releases), e.args[3]}
	at := locate(subject, e)
	history := o.granules[at]
	if history == nil {
		history = &granuleHistory{}
		o.granules[at] = history
	}
	knows, mode := group.known(item, space, own.epoch), own.site.extent.Mode
	*history = slices.DeleteFunc(*history, func(past pastAccess) bool {
		theirs := past.site.extent.Mode
		if o.happensBefore(s, past, own, space, knows) {
			return mode == ir.Writes || mode == theirs // whatever races with that one races with this
		}
		atomic := mode&theirs&ir.Atomically != 0 && s.within(max(own.site.scope, past.site.scope), own.item, past.item)
		if (mode|theirs)&ir.Writes != 0 && !atomic && (!raced || mode != theirs || own.value != past.value) {
			found, raced = race{own.raceAccess, past.raceAccess}, true
		}
		return false
	})
	if len(*history) == maxHistory { // keep the oldest, and all kinds
		i := maxHistory - 1
		for i > 1 && (*history)[i].site.extent.Mode != mode {
			i--
		}
		*history = slices.Delete(*history, i, i+1)
	}
	*history = append(*history, own)
	return found, raced
}

func (o *ordering) happensBefore(s *Scene, past, now pastAccess, space int, knows []knowledge) bool {
	if past.item.Group == now.item.Group && (past.item == now.item || past.epoch < now.epoch) ||
		past.wavefrontEpoch < now.wavefrontEpoch && s.within(ir.WavefrontScope, past.item, now.item) {
		return true
	}
	published := func(r *release) bool {
		acquired := func(part knowledge) bool { return part[r.chain] > r.index }
		return r.flags&(ir.FenceLocal<<space) != 0 && s.within(r.scope, past.item, now.item) && slices.ContainsFunc(knows, acquired)
	}
	// Only later releases can cover it: its own work-item's, and anybody's after a barrier.
	group := o.groups[past.item.Group]
	own := group.items[past.item.Local].releases
	later, _ := slices.BinarySearch(own, past.releases)
	for _, i := range own[later:] {
		if r := &group.releases[i]; (r.clock > past.clock || past.site.extent.Mode&ir.Atomically != 0) && published(r) {
			return true
		}
	}
	for i := len(group.releases) - 1; i >= past.releases && group.releases[i].epochs[space] > past.epoch; i-- {
		if published(&group.releases[i]) {
			return true
		}
	}
	return false
}

// within reports whether two work-items lie in one instance of a scope.
func (s *Scene) within(scope ir.Scope, a, b engine.Item) bool {
	return scope == ir.DeviceScope || a.Group == b.Group && (scope == ir.GroupScope || a.Local/s.Wavefront == b.Local/s.Wavefront)
}
