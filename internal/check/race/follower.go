package race

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A follower works out, on the host, which accesses happen before which. An access happens before a later one
// of the same work-item, before those of its group after a barrier, and before those of a work-item that has
// acquired a release which covers it:
//
//	data = 1; mem_fence(...); atomic_xchg(&flag, 1); // a release to flag, which covers the write
//	while (!atomic_or(&flag, 0)); x = data;          // another work-item acquires it, so its read is no race
//
// This file records what each work-item releases and acquires. history.go keeps the accesses, and asks the question.

// An ordering is what the threads of a launch share of its happens-before relation.
type ordering struct {
	// mutex also guards the channels' sources, and the lists of releases.
	mutex  briefMutex
	global locations
	// followers has one for each thread that has needed it, and spare those of the last launch.
	followers, spare []*follower
}

var (
	orderingKey = check.NewKey[ordering]()  // in a launch
	followerKey = check.NewKey[*follower]() // in a log
)

// Reset implements check.Reusable. It keeps the memory of the last launch, if that used it.
func (o *ordering) Reset() {
	if o.IsEmpty() {
		*o = ordering{}
		return
	}
	o.global = locations{o.global.channels.emptied(), o.global.granules.emptied()}
	o.spare = o.followers
	o.followers = nil
}

// IsEmpty implements check.Reusable.
func (o *ordering) IsEmpty() bool { return len(o.followers) == 0 }

// followerOf returns the follower of a log's thread.
func followerOf(log *check.Log) *follower {
	own := followerKey.In(&log.Store)
	if *own == nil {
		*own = newFollower(log.Info)
	}
	return *own
}

// newFollower takes over the memory of a follower of the last launch, if there is one.
func newFollower(info *check.LaunchInfo) *follower {
	o := orderingKey.In(&info.Store)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	old := &follower{}
	if len(o.spare) > 0 {
		old = o.spare[0]
		o.spare = o.spare[1:]
	}
	f := &follower{
		info: info, ordering: o, sites: planOf(info.Inserted).sites,
		groups: old.groups.emptied(), proofs: map[raceKind]int{},
		groupSlab: old.groupSlab.emptied(), itemSlab: old.itemSlab.emptied(), granuleSlab: old.granuleSlab.emptied(),
	}
	o.followers = append(o.followers, f)
	return f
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

// locate returns where an access of the current work-item lies.
func (f *follower) locate(place check.MemoryArgs) (at location, space int) {
	object := uint64(place.Object)
	known := &f.origins[object%uint64(len(f.origins))]
	if known.object != object {
		subject := f.info.Subject(place.Object.Index())
		*known = origin{object, subject.Address, globalSpace}
		if subject.Space == ir.Local {
			known.space = localSpace
		}
	}
	at = location{&f.ordering.global, known.address + uint64(place.Offset)}
	if known.space == localSpace {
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

// A coverage says which accesses a release or a fence makes visible, and to whom.
type coverage struct {
	// It covers so many of the work-item's accesses: the plain ones up to its fence, the atomic ones up to itself.
	plain, atomic int
	epochs        [2]uint64 // it covers what the group did before these, by space
	flags         uint64    // the fence flags of the spaces that it covers
	scope         ir.Scope
}

// A groupHistory is what a work-group has released and acquired.
type groupHistory struct {
	items    []*itemHistory
	releases []release // the first of each kind after a barrier
	// acquired is what its work-items have learnt. The next barrier that fences a space moves that to shared.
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

// An acquisition is some releases that a work-item has acquired, and when.
type acquisition struct {
	prefix
	epochs [2]uint64
}

// An itemHistory is what a work-item has done, released and acquired.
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
	info     *check.LaunchInfo
	ordering *ordering
	sites    []site

	groups   table[groupHistory]
	closures map[*knowledge]closure
	proofs   map[raceKind]int // see maxProofs
	found    race             // what access found last

	// These save looking up again what the last notices were about.
	item    *itemHistory
	channel *channel
	at      location // of the channel
	origins [8]origin

	groupSlab   slab[groupHistory]
	itemSlab    slab[itemHistory]
	granuleSlab slab[granule]
}

// follow makes a work-item the current one, and returns its history.
func (f *follower) follow(item engine.Item) *itemHistory {
	if f.item != nil && f.item.Item == item {
		return f.item
	}
	g := f.groups.entry(item.Group, func() *groupHistory {
		g := f.groupSlab.take()
		g.items = g.first.item[:0]
		g.releases = g.first.release[:0]
		g.acquired = g.first.acquired[:0]
		return g
	})
	for len(g.items) <= int(item.Local) {
		g.items = append(g.items, nil)
	}
	if g.items[item.Local] == nil {
		i := f.itemSlab.take()
		i.Item = item
		i.group = g
		i.releases = i.first.release[:0]
		i.knows.recent = i.first.known[:0]
		g.items[item.Local] = i
	}
	f.item = g.items[item.Local]
	return f.item
}

func (f *follower) channelAt(at location) *channel {
	if f.at != at {
		f.ordering.mutex.Lock()
		defer f.ordering.mutex.Unlock()
		f.channel = at.in.channels.entry(at.address, func() *channel { return &channel{} })
		f.at = at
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
	last := len(g.acquired) - 1
	isUntaken := last >= slices.Max(g.taken[:])
	if isUntaken && g.acquired[last].channel == p.channel && g.acquired[last].epochs == epochs {
		g.acquired[last].length = max(g.acquired[last].length, p.length)
	} else {
		g.acquired = append(g.acquired, acquisition{p, epochs})
	}
}

// coverageNow returns the coverage of all that a work-item has done so far.
func (i *itemHistory) coverageNow(args *orderArgs) coverage {
	return coverage{
		plain: i.accesses, atomic: i.accesses, epochs: args.epochs(),
		flags: ir.FenceLocal | ir.FenceGlobal, scope: ir.Scope(args.Scope),
	}
}

func (args *orderArgs) epochs() [2]uint64 {
	return [2]uint64{localSpace: args.LocalEpoch, globalSpace: args.GlobalEpoch}
}

func (f *follower) fence(by engine.Item, args *fenceArgs) {
	item := f.follow(by)
	now := item.coverageNow(&args.orderArgs)
	now.flags = args.Flags
	item.passFence(now, ir.Order(args.Order))
}

// release follows the writing half of an atomic operation. A relaxed one releases what the last fence covered.
func (f *follower) release(by engine.Item, args *atomicArgs) {
	item := f.follow(by)
	now := item.coverageNow(&args.orderArgs)
	at, _ := f.locate(args.MemoryArgs)
	byFence := ir.Order(args.Order)&ir.Release == 0
	if byFence {
		now.plain = item.fence.plain
		now.scope = item.fence.scope
		// A barrier is a fence too, for what the whole group did before it.
		now.flags = item.fence.flags | min(args.LocalEpoch, 1)*ir.FenceLocal | min(args.GlobalEpoch, 1)*ir.FenceGlobal
	}
	if now.flags != 0 {
		f.ordering.release(item, f.channelAt(at), now, byFence)
	}
}

// acquire follows the reading half of an atomic operation. What a relaxed one sees waits for a later fence.
func (f *follower) acquire(by engine.Item, args *atomicArgs) {
	item := f.follow(by)
	at, _ := f.locate(args.MemoryArgs)
	c := f.channelAt(at)
	// OpenCL C 1.2 has no acquiring operation, and programs that publish with a fence seldom put one on this side.
	if ir.Order(args.Order)&ir.Acquire != 0 || c.byFence.Load() {
		item.acquire(prefix{c, c.length.Load()}, args.epochs())
	} else {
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
	alike := before.channel == last.channel && before.flags == last.flags && before.scope == last.scope
	coversUpToSpin := before.atomic >= i.spin.first && before.plain >= min(last.plain, i.spin.first)
	if alike && last.atomic < i.accesses && coversUpToSpin {
		i.releases = i.releases[:n-1]
	}
}

// release adds a release to a channel, unless it only repeats the last, so that spinning takes no memory.
func (o *ordering) release(item *itemHistory, c *channel, covered coverage, byFence bool) {
	shared := item.group.sharedIn(globalSpace, covered.epochs[globalSpace])
	o.mutex.Lock()
	defer o.mutex.Unlock()
	news := c.inherit(item.knows.recent)
	news = c.inherit(shared.recent) || news
	record := func(list *[]release, covered coverage) {
		if n := len(*list); n == 0 || (*list)[n-1].channel != c || (*list)[n-1].coverage != covered {
			*list = append(*list, release{c, c.length.Load(), covered})
			news = true
		}
	}
	own := coverage{plain: covered.plain, atomic: covered.atomic, flags: covered.flags, scope: covered.scope}
	if own.atomic > 0 {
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
