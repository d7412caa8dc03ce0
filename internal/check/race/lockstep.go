package race

import (
	"cmp"
	"slices"
	"sync"

	"clinic/internal/compiler/ir"
)

// With --assume-lockstep, two accesses of one wavefront are ordered if one instruction comes before the other. That is
// so unless they are the same instruction, or lie on opposite sides of a branch. If that branch is in a loop, they are
// still ordered when they belong to different rounds. So each round of such a loop starts with a wavefront's barrier.

// paths answers how the values of a kernel lie relative to each other. It works on demand, and is safe for concurrent use.
type paths struct {
	f       *ir.Function
	cfg     *ir.CFG
	blockOf map[int]*ir.Block // by the ID of a value
	after   sync.Map          // for each pathStart, a []bool that says by ID which blocks can follow
}

// A pathStart is a block, and a loop around it whose next round a path must not enter.
type pathStart struct {
	block *ir.Block
	loop  *ir.Loop
}

func newPaths(f *ir.Function) *paths {
	p := &paths{f: f, cfg: ir.NewCFG(f), blockOf: map[int]*ir.Block{}}
	for v := range f.Values {
		p.blockOf[v.ID] = v.Block
	}
	return p
}

// opposes reports whether two values, given by ID, lie on opposite sides of a branch.
// It also returns the innermost loop that holds both, which may be nil.
func (p *paths) opposes(a, b int) (opposite bool, loop *ir.Loop) {
	x, y := p.blockOf[a], p.blockOf[b]
	loop = p.cfg.LoopOf(x)
	for loop != nil && !p.cfg.Contains(loop, y) {
		loop = loop.Parent
	}
	return x != y && !p.blocksAfter(pathStart{x, loop})[y.ID] && !p.blocksAfter(pathStart{y, loop})[x.ID], loop
}

func (p *paths) blocksAfter(start pathStart) []bool {
	if known, found := p.after.Load(start); found {
		return known.([]bool)
	}
	reached := make([]bool, p.f.BlockCount())
	for work := slices.Clone(start.block.Succs); len(work) > 0; work = work[1:] {
		if b := work[0]; !reached[b.ID] && (start.loop == nil || b != start.loop.Header) {
			reached[b.ID] = true
			work = append(work, b.Succs...)
		}
	}
	p.after.Store(start, reached)
	return reached
}

// A lockstep says which pairs of a kernel's sites the lockstep of a wavefront does not order.
type lockstep struct {
	unordered map[[2]*site]bool
	// rounds has the first value of each loop whose rounds must be told apart, with the memories for which they must.
	rounds map[*ir.Value][memoryKinds]bool
}

// findLockstep must be called before the kernel is changed.
func findLockstep(u *uses) *lockstep {
	l := &lockstep{unordered: map[[2]*site]bool{}, rounds: map[*ir.Value][memoryKinds]bool{}}
	p := newPaths(u.f)
	placeholders := map[*site]*ir.Value{}
	for _, v := range u.placeholders {
		placeholders[placeholderOf(v).site] = v
	}
	for _, v := range u.placeholders {
		access := placeholderOf(v)
		for _, c := range u.rivalClasses(v) {
			for _, other := range u.sitesMeeting(v, c) {
				opposite, loop := p.opposes(v.ID, placeholders[other].ID)
				// Outside a loop, a site has only one instruction. Inside, a write finds out by itself who wrote with it.
				l.unordered[[2]*site{access.site, other}] = opposite || other == access.site && loop == nil
				if opposite && loop != nil {
					first := loop.Header.Values[len(loop.Header.Phis())]
					memories := l.rounds[first]
					memories[access.memory] = true
					l.rounds[first] = memories
				}
			}
		}
	}
	return l
}

// hasRounds reports whether any loop's rounds must be told apart for some memory. A nil lockstep has none.
func (l *lockstep) hasRounds(memory memoryKind) bool {
	if l != nil {
		for _, memories := range l.rounds {
			if memories[memory] {
				return true
			}
		}
	}
	return false
}

// startRound emits the barrier that comes before a value, if that is the first of such a loop.
func (e *emitter) startRound(v *ir.Value) {
	for memory, wanted := range e.lockstep.rounds[v] {
		if c, always := e.clocks[memory], e.Func.Bool(true); wanted {
			e.set(c.bounds[ir.WavefrontScope], c.tick(always))
		}
	}
}

// isOrderedByLockstep tests whether a rival comes from an earlier instruction of the same wavefront.
func (s *stamper) isOrderedByLockstep(r rival) *ir.Value {
	sites := slices.SortedFunc(slices.Values(s.uses.sitesMeeting(s.placeholder, r.class)), func(a, b *site) int {
		return cmp.Compare(a.index, b.index)
	})
	ordered := s.format.within(ir.WavefrontScope, r.stamp, s.own)
	inSequence := func(other *site) bool { return !s.lockstep.unordered[[2]*site{s.site, other}] }
	// The sites of one side of a branch have neighbouring indices, so one test excludes them all.
	for len(sites) > 0 {
		length := slices.IndexFunc(sites, inSequence)
		if length < 0 {
			length = len(sites)
		}
		if length > 0 {
			first, last := sites[0].index<<digestBits, sites[length-1].index<<digestBits
			distance := s.OpConst(ir.Sub, s.format.siteOf(r.stamp), first)
			ordered = s.All(ordered, s.Op(ir.ULt, s.Const(ir.I64, last-first), distance))
		}
		sites = sites[min(length+1, len(sites)):]
	}
	return ordered
}
