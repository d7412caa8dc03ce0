package race

import (
	"math"
	"slices"
	"sort"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A granule has the accesses that no later one has superseded.
type granule struct {
	history []pastAccess
	first   [2]pastAccess
}

func (f *follower) newGranule() *granule {
	g := f.granuleSlab.take()
	g.history = g.first[:0]
	return g
}

// A pastAccess is what a granule remembers of one access.
type pastAccess struct {
	site           *site
	by             *itemHistory
	value, epoch   uint64
	number         int // among the accesses of its work-item
	wavefrontEpoch int
}

func (a *pastAccess) side() side { return side{a.site, a.by.Item, a.value} }

const (
	// maxHistory is how many accesses a granule keeps.
	maxHistory = 8
	// glance is how many releases are looked at where no race is at stake.
	glance = 4
	// maxClosures is enough for the work-items of a vector, and their groups.
	maxClosures = 256
	// maxProofs is how often a thread proves one kind of race by a search, which may take all releases of the launch.
	maxProofs = 100
)

// A raceKind is all that decides which finding a race belongs to.
type raceKind struct {
	later, earlier *site
	object         uint64
	sameValue      bool
}

// access records an access, and reports whether it races with an earlier one. If so, f.found has the two.
func (f *follower) access(by engine.Item, args *accessArgs) (raced bool) {
	item := f.follow(by)
	at, space := f.locate(args.MemoryArgs)
	q := question{wavefront: f.info.Wavefront, space: space, shared: item.group.sharedIn(space, args.Epoch)}
	q.now = pastAccess{
		site: &f.sites[args.Site], by: item, value: args.Value,
		epoch: args.Epoch, wavefrontEpoch: item.wavefrontEpochs[space],
	}
	own := &q.now
	mode := own.site.extent.Mode

	f.ordering.mutex.Lock()
	defer f.ordering.mutex.Unlock()
	g := at.in.granules.entry(at.address, f.newGranule)
	own.number = item.count(g, mode)
	g.history = slices.DeleteFunc(g.history, func(past pastAccess) bool {
		theirs := past.site.extent.Mode
		superseded := mode == ir.Writes || mode == theirs // if ordered, whatever races with that one races with this
		atomic := mode&theirs&ir.Atomically != 0 &&
			q.within(max(own.site.scope, past.site.scope), item.Item, past.by.Item)
		if (mode|theirs)&ir.Writes == 0 || atomic {
			return superseded && q.followsDirectly(&past, glance)
		}
		kind := raceKind{own.site, past.site, uint64(args.Object), mode == theirs && own.value == past.value}
		if f.proofs[kind] == maxProofs && q.isPublished(&past, glance, everything) {
			return false
		}
		if q.followsDirectly(&past, math.MaxInt) || f.followsAtSecondHand(&q, &past) {
			return superseded
		}
		f.proofs[kind] = min(f.proofs[kind]+1, maxProofs)
		if !raced || mode != theirs || own.value != past.value {
			f.found = race{own.side(), past.side()}
			raced = true
		}
		return false
	})
	if history := g.history; len(history) == maxHistory { // keep the oldest, and all kinds
		i := maxHistory - 1
		for i > 1 && history[i].site.extent.Mode != mode {
			i--
		}
		g.history = slices.Delete(history, i, i+1)
	}
	g.history = append(g.history, *own)
	return raced
}

// A spin is a work-item's latest accesses, as far back as they are all alike. Each has superseded the one before.
type spin struct {
	granule *granule
	mode    ir.Mode
	first   int
}

// count returns the number of a new access.
func (i *itemHistory) count(g *granule, mode ir.Mode) int {
	if i.spin.granule != g || i.spin.mode != mode {
		i.spin = spin{g, mode, i.accesses}
	}
	i.accesses++
	return i.accesses - 1
}

// A question asks what happens before an access.
type question struct {
	wavefront uint64     // the size of one
	now       pastAccess // the access in question
	space     int
	shared    *knowledge // what its whole group knows
}

// followsDirectly reports whether a past access happens before the one in question, by program order, by a barrier,
// or by a release that the work-item or its group has acquired itself. It looks at no more than most releases.
func (q *question) followsDirectly(past *pastAccess, most int) bool {
	now := &q.now
	if past.by == now.by || past.by.group == now.by.group && past.epoch < now.epoch ||
		past.wavefrontEpoch < now.wavefrontEpoch && q.within(ir.WavefrontScope, past.by.Item, now.by.Item) {
		return true
	}
	if len(now.by.knows.recent)+len(q.shared.recent) == 0 { // it has acquired nothing
		return false
	}
	return q.isPublished(past, most, func(c *channel) int64 { return max(now.by.knows.of(c), q.shared.of(c)) })
}

// everything is what somebody knows who has acquired all releases.
func everything(*channel) int64 { return math.MaxInt64 }

// followsAtSecondHand is followsDirectly for releases that are known only through a chain of other work-items.
func (f *follower) followsAtSecondHand(q *question, past *pastAccess) bool {
	if !q.isPublished(past, math.MaxInt, everything) {
		return false
	}
	own, shared := f.closureOf(&q.now.by.knows), f.closureOf(q.shared)
	return q.isPublished(past, math.MaxInt, func(c *channel) int64 { return max(own[c], shared[c]) })
}

func (f *follower) closureOf(k *knowledge) closure {
	if len(k.recent) == 0 {
		return nil
	}
	if f.closures[k] == nil {
		if f.closures == nil || len(f.closures) == maxClosures {
			f.closures = map[*knowledge]closure{}
		}
		f.closures[k] = closure{}
	}
	f.closures[k].learn(k)
	return f.closures[k]
}

// isPublished looks among the first releases that may cover an access for one that is known:
// its own work-item's, and anybody's after a barrier.
func (q *question) isPublished(past *pastAccess, most int, known func(*channel) int64) bool {
	among := func(releases []release, later, covers func(*release) bool) bool {
		releases = releases[sort.Search(len(releases), func(i int) bool { return later(&releases[i]) }):]
		for i := range min(len(releases), most) {
			r := &releases[i]
			applies := covers(r) && r.flags&(ir.FenceLocal<<q.space) != 0
			if applies && q.within(r.scope, past.by.Item, q.now.by.Item) && known(r.channel) > r.index {
				return true
			}
		}
		return false
	}
	afterBarrier := func(r *release) bool { return r.epochs[q.space] > past.epoch }
	afterAccess := func(r *release) bool { return r.atomic > past.number }
	fenced := func(r *release) bool { return r.plain > past.number || past.site.extent.Mode&ir.Atomically != 0 }
	return among(past.by.releases, afterAccess, fenced) || among(past.by.group.releases, afterBarrier, afterBarrier)
}

// within reports whether two work-items lie in one instance of a scope.
func (q *question) within(scope ir.Scope, a, b engine.Item) bool {
	return scope == ir.DeviceScope ||
		a.Group == b.Group && (scope == ir.GroupScope || a.Local/q.wavefront == b.Local/q.wavefront)
}
