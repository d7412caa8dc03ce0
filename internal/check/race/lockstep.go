package race

import (
	"cmp"
	"slices"
	"sync"

	"clinic/internal/compiler/ir"
)

// With --assume-lockstep, two accesses of one wavefront are ordered if one instruction comes before the other. That is
// so unless they are the same instruction, or lie on opposite sides of a branch.

// paths answers which of a kernel's sites can follow which. It works on demand, as few kernels need it.
type paths struct {
	once    sync.Once
	blockOf map[int]*ir.Block // by the ID of a value
	after   sync.Map          // for each block, a []bool that says by ID which blocks can follow it
}

// canFollow reports whether a work-item that has made the access of one site may later make that of another, or of the
// same site again.
func (p *plan) canFollow(earlier, later *site) bool {
	p.paths.once.Do(func() {
		p.paths.blockOf = map[int]*ir.Block{}
		for v := range p.source.Values {
			p.paths.blockOf[v.ID] = v.Block
		}
	})
	from, to := p.paths.blockOf[earlier.access], p.paths.blockOf[later.access]
	if from == to && earlier.index < later.index {
		return true
	}
	after, known := p.paths.after.Load(from)
	if !known {
		after = blocksAfter(p.source, from)
		p.paths.after.Store(from, after)
	}
	return after.([]bool)[to.ID]
}

func blocksAfter(f *ir.Function, start *ir.Block) []bool {
	reached := make([]bool, f.BlockCount())
	for work := slices.Clone(start.Succs); len(work) > 0; work = work[1:] {
		if b := work[0]; !reached[b.ID] {
			reached[b.ID] = true
			work = append(work, b.Succs...)
		}
	}
	return reached
}

// areInSequence reports whether a wavefront may make the accesses of two sites one after the other.
func (p *plan) areInSequence(a, b *site) bool { return p.canFollow(a, b) || p.canFollow(b, a) }

// isOrderedByLockstep tests whether a rival comes from an earlier instruction of the same wavefront.
func (s *stamper) isOrderedByLockstep(r rival) *ir.Value {
	sites := slices.SortedFunc(slices.Values(s.uses.sitesMeeting(s.placeholder, r.class)), func(a, b *site) int {
		return cmp.Compare(a.index, b.index)
	})
	ordered := s.format.within(ir.WavefrontScope, r.stamp, s.own)
	inSequence := func(other *site) bool { return s.plan.areInSequence(s.site, other) }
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
