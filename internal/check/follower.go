package check

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// An ordering is what the threads of a launch share of its happens-before relation.
type ordering struct {
	// mutex also guards the channels' sources, and the lists of releases.
	mutex  briefMutex
	global locations
	// followers has one for each thread that has needed it, and spare those of the last launch.
	followers, spare []*follower
}

// reset keeps the memory of the last launch, if that used it.
func (o *ordering) reset() {
	if len(o.followers) == 0 {
		*o = ordering{}
		return
	}
	o.global = locations{o.global.channels.emptied(), o.global.granules.emptied()}
	o.followers, o.spare = nil, o.followers
}

// following returns the log's own follower.
func (l *Log) following() *follower {
	if l.follower != nil {
		return l.follower
	}
	o, old := &l.Info.ordering, &follower{}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.spare) > 0 {
		old, o.spare = o.spare[0], o.spare[1:]
	}
	l.follower = &follower{
		LaunchInfo: l.Info, groups: old.groups.emptied(), proofs: map[raceKind]int{},
		groupSlab: old.groupSlab.emptied(), itemSlab: old.itemSlab.emptied(), granuleSlab: old.granuleSlab.emptied(),
	}
	o.followers = append(o.followers, l.follower)
	return l.follower
}

// locations are those of global memory, or of one group's local memory, by address.
type locations struct {
	channels table[channel]
	granules table[granule]
}

// The indices of the address spaces, in the order of their fence flags.
const (
	localSpace = iota
	globalSpace
)

// A location is an address in some memory.
type location struct {
	in      *locations
	address uint64
}

// An origin is where an object starts.
type origin struct {
	object, address uint64
	space           int
}

// locate takes an object and an offset.
func (f *follower) locate(args []uint64) (at location, space int) {
	known := &f.origins[args[0]%uint64(len(f.origins))]
	if known.object != args[0] {
		subject := f.Subject(uint32(args[0]))
		if *known = (origin{args[0], subject.Address, globalSpace}); subject.Space == ir.Local {
			known.space = localSpace
		}
	}
	if at = (location{&f.ordering.global, known.address + args[1]}); known.space == localSpace {
		at.in = &f.item.group.local
	}
	return at, known.space
}

// A release publishes what its work-item did before, and what its group did in earlier epochs.
type release struct {
	channel *channel
	index   int64
	coverage
}

type coverage struct {
	// It covers so many of the work-item's accesses: the plain ones up to its fence, the atomic ones up to itself.
	plain, atomic int
	epochs        [2]uint64
	flags         uint64
	scope         ir.Scope
}

type groupHistory struct {
	items    []*itemHistory
	releases []release // the first of each kind after a barrier
	// acquired is what its work-items have learnt. The next barrier that fences a space makes that shared for the space.
	acquired []acquisition
	shared   [2]knowledge
	taken    [2]int // how much of acquired is in shared
	local    locations
	first    struct { // room for the usual one of each
		item     [1]*itemHistory
		release  [1]release
		acquired [1]acquisition
	}
}

type acquisition struct {
	prefix
	epochs [2]uint64
}

type itemHistory struct {
	engine.Item
	group           *groupHistory
	accesses        int
	spin            spin
	wavefrontEpochs [2]int // the barriers of its wavefront that have fenced each space
	knows           knowledge
	releases        []release
	// fence is the last one that released, which later atomic writes publish.
	fence coverage
	// pending is what relaxed reads have seen, which a later fence acquires.
	pending knowledge
	first   struct { // room for the usual one of each
		release [1]release
		known   [1]prefix
	}
}

// A follower adds one thread's events to the ordering. A group stays on its thread, so most need no lock.
type follower struct {
	*LaunchInfo
	groups   table[groupHistory]
	closures map[*knowledge]closure
	proofs   map[raceKind]int

	// These are the last that it heard of.
	item    *itemHistory
	channel *channel
	at      location // of the channel
	origins [8]origin

	groupSlab   slab[groupHistory]
	itemSlab    slab[itemHistory]
	granuleSlab slab[granule]
}

func (f *follower) follow(item engine.Item) *itemHistory {
	if f.item != nil && f.item.Item == item {
		return f.item
	}
	g := f.groups.entry(item.Group, func() *groupHistory {
		g := f.groupSlab.take()
		g.items, g.releases, g.acquired = g.first.item[:0], g.first.release[:0], g.first.acquired[:0]
		return g
	})
	for len(g.items) <= int(item.Local) {
		g.items = append(g.items, nil)
	}
	if g.items[item.Local] == nil {
		i := f.itemSlab.take()
		i.Item, i.group, i.releases, i.knows.recent = item, g, i.first.release[:0], i.first.known[:0]
		g.items[item.Local] = i
	}
	f.item = g.items[item.Local]
	return f.item
}

func (f *follower) channelAt(at location) *channel {
	if o := &f.ordering; f.at != at {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		f.channel, f.at = at.in.channels.entry(at.address, func() *channel { return &channel{} }), at
	}
	return f.channel
}

// sharedIn returns what the whole group knows in an epoch of one space.
func (g *groupHistory) sharedIn(space int, epoch uint64) *knowledge {
	for taken := &g.taken[space]; *taken < len(g.acquired) && g.acquired[*taken].epochs[space] < epoch; *taken++ {
		g.shared[space].learn(g.acquired[*taken].prefix)
	}
	return &g.shared[space]
}

func (i *itemHistory) acquire(p prefix, epochs [2]uint64) {
	if !i.knows.learn(p) {
		return
	}
	g := i.group
	if last := len(g.acquired) - 1; last >= slices.Max(g.taken[:]) && g.acquired[last].channel == p.channel && g.acquired[last].epochs == epochs {
		g.acquired[last].length = max(g.acquired[last].length, p.length)
	} else {
		g.acquired = append(g.acquired, acquisition{p, epochs})
	}
}

// synchronise follows a fence, or one half of an atomic operation.
func (f *follower) synchronise(topic *ir.Topic, by engine.Item, args []uint64) {
	item, order := f.follow(by), ir.Order(args[2])
	now := coverage{item.accesses, item.accesses, [2]uint64(args[4:]), ir.FenceLocal | ir.FenceGlobal, ir.Scope(args[3])}
	if topic == fenceTopic {
		now.flags = args[1]
		item.passFence(now, order)
		return
	}
	at, _ := f.locate(args)
	if topic == releaseTopic {
		byFence := order&ir.Release == 0
		if byFence { // a barrier is a fence too, for what the whole group did before it
			now.plain, now.scope = item.fence.plain, item.fence.scope
			now.flags = item.fence.flags | min(now.epochs[localSpace], 1)*ir.FenceLocal | min(now.epochs[globalSpace], 1)*ir.FenceGlobal
		}
		if now.flags != 0 {
			f.ordering.release(item, f.channelAt(at), now, byFence)
		}
		return
	}
	switch c := f.channelAt(at); {
	// OpenCL C 1.2 has no acquiring operation, and programs that publish with a fence seldom put one on this side.
	case order&ir.Acquire != 0 || c.byFence.Load():
		item.acquire(prefix{c, c.length.Load()}, now.epochs)
	default:
		item.pending.learn(prefix{c, c.length.Load()})
	}
}

func (i *itemHistory) passFence(fence coverage, order ir.Order) {
	for space := range i.wavefrontEpochs {
		if fence.scope == ir.WavefrontScope && fence.flags&(ir.FenceLocal<<space) != 0 {
			i.wavefrontEpochs[space]++
		}
	}
	if order&ir.Release != 0 {
		i.fence = fence
	}
	if order&ir.Acquire != 0 {
		for _, p := range i.pending.recent {
			i.acquire(p, fence.epochs)
		}
		i.pending = knowledge{recent: i.pending.recent[:0]}
	}
}

// forgetSpinning drops the last release if all that it adds to the one before is accesses that a spin has superseded.
func (i *itemHistory) forgetSpinning() {
	n := len(i.releases)
	if n < 2 {
		return
	}
	before, last := &i.releases[n-2], &i.releases[n-1]
	if before.channel == last.channel && before.flags == last.flags && before.scope == last.scope && last.atomic < i.accesses &&
		before.atomic >= i.spin.first && before.plain >= min(last.plain, i.spin.first) {
		i.releases = i.releases[:n-1]
	}
}

// release records nothing that repeats the last, so that spinning takes no memory.
func (o *ordering) release(item *itemHistory, c *channel, covered coverage, byFence bool) {
	shared := item.group.sharedIn(globalSpace, covered.epochs[globalSpace])
	o.mutex.Lock()
	defer o.mutex.Unlock()
	news := c.inherit(item.knows.recent)
	news = c.inherit(shared.recent) || news
	record := func(list *[]release, covered coverage) {
		if n := len(*list); n == 0 || (*list)[n-1].channel != c || (*list)[n-1].coverage != covered {
			*list, news = append(*list, release{c, c.length.Load(), covered}), true
		}
	}
	if own := (coverage{plain: covered.plain, atomic: covered.atomic, flags: covered.flags, scope: covered.scope}); own.atomic > 0 {
		item.forgetSpinning()
		record(&item.releases, own)
	}
	if covered.epochs != [2]uint64{} {
		record(&item.group.releases, coverage{epochs: covered.epochs, flags: covered.flags, scope: covered.scope})
	}
	if byFence && !c.byFence.Load() {
		c.byFence.Store(true)
	}
	if news {
		c.length.Add(1)
	}
}
