package prove

import (
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Most kernels use their local and private memory in the same way in every group: which work-item touches
// which byte, and when, depends on local ids and the launch's arguments alone. However intricate that
// pattern is, one group that runs it without a race or an unwritten byte has then proved it for all.

// DoubtTopic is that of the notice that a read has met an unwritten byte, or another
// work-item's read. Its argument is the shadow that shows it.
var DoubtTopic = ir.NewTopic[struct{ Shadow ir.ObjectArg }]("doubt")

// DropProofs makes a kernel rely on no facts, and able to rehearse. It must have its stamps.
func DropProofs(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.MayBeUnwritten:
			t := ir.IntType(8 * uint(v.Aux.(ir.Extent).Size))
			unwritten := b.OpConst(ir.Ne, b.Emit(ir.Read, t, slices.Clone(v.Args)...), t.Mask())
			DoubtTopic.Emit(b, b.Op(ir.And, v.Args[2], unwritten), v.Args[0])
			return v.Args[2]
		case ir.MayRace:
			return v.Args[2]
		case ir.Write:
			if o := f.StaticObject(v.Args[0]); o != nil && o.Space == ir.Local && o.Shadow != nil && o.Shadow.Field == race.OtherReader {
				DoubtTopic.Emit(b, v.Args[2], v.Args[0])
			}
		}
		return v
	})
}

// AfterRehearsal is Prove for a launch of which one group has run unproved. The suspects, by index,
// are the objects that had a race in it and the shadows that gave a doubt.
func (p *Prover) AfterRehearsal(launch *engine.Launch, suspects []bool) *Facts {
	a := p.analyse(launch, nil)
	contested := a.findContested()
	settled, ifUnshared := a.findRepetitive(contested)
	for i, o := range p.f.Objects {
		settled[i] = settled[i] && !suspects[i]
		if o.Shadow != nil && o.Shadow.Field == race.OtherReader && suspects[i] {
			if owner := slices.Index(p.f.Objects, o.Shadow.Of); ifUnshared[owner] {
				settled[owner] = false
			}
		}
	}
	// Every byte that is read was written. It is also initialised if, assuming that of all reads, every write stores an initialised value.
	for again := true; again; {
		a, again = p.analyse(launch, settled), false
		for _, v := range p.markings {
			if v.Op == ir.Write && a.isSettled(v) && a.reached[v.Block.ID] && a.at(v.Args[3], v.Block, 0) != exactly(-1) {
				settled[v.Args[0].Int], again = false, true
			}
		}
	}
	return a.facts(contested)
}

func (a *analysis) isSettled(v *ir.Value) bool {
	return a.settled != nil && v.Args[0].Op == ir.Const && a.settled[v.Args[0].Int]
}

func mayMarkWritten(f *ir.Function, write *ir.Value) bool {
	targets, _ := f.Targets(write.Args[0])
	return slices.ContainsFunc(targets, func(o *ir.Object) bool {
		return o.Shadow != nil && o.Shadow.Field == uninit.Written && o.Space != ir.Global
	})
}

// findRepetitive returns, by index, the objects with open questions that every group answers alike.
// For some that holds only if no two work-items read a byte between the same barriers.
func (a *analysis) findRepetitive(contested map[*ir.Value]bool) (settled, ifUnshared []bool) {
	ifUnshared = make([]bool, len(a.f.Objects))
	asked, repetitive := make([]bool, len(a.f.Objects)), slices.Repeat([]bool{true}, len(a.f.Objects))
	open := slices.DeleteFunc(slices.Clone(a.questions), func(v *ir.Value) bool { return v.Op != ir.MayBeUnwritten && !contested[v] })
	if len(open) == 0 || a.followedByHost(contested, ir.Local) {
		return asked, ifUnshared
	}
	variance := a.findVariance()
	for v := range a.f.Values {
		if a.reached[v.Block.ID] && v.Op == ir.Barrier && (variance.blocks[v.Block.ID] || v.Args[0].Op != ir.Const) {
			return asked, ifUnshared
		}
	}
	for _, v := range slices.Concat(open, a.markings) {
		if !a.reached[v.Block.ID] {
			continue
		}
		sometimes := variance.blocks[v.Block.ID]
		varies := v.Args[0].Op != ir.Const || sometimes && !variance.repeatsRead(v) || slices.ContainsFunc(v.Args[:min(len(v.Args), 3)], variance.of)
		targets, _ := a.f.Targets(v.Args[0])
		for _, o := range targets {
			i := slices.Index(a.f.Objects, o)
			asked[i] = asked[i] || v.Type == ir.I1
			ifUnshared[i] = ifUnshared[i] || sometimes
			repetitive[i] = repetitive[i] && !varies && (o.Space == ir.Local || o.Space == ir.Private)
		}
	}
	for i := range asked {
		asked[i] = asked[i] && repetitive[i]
	}
	return asked, ifUnshared
}

// repeatsRead reports whether an access that the data decides about is to bytes which its work-item has
// just read in any case, as in `if (a[i] > a[j]) swap`. It then neither finds them unwritten nor shares them anew.
func (r *variance) repeatsRead(v *ir.Value) bool {
	if v.Op == ir.Clear {
		return false
	}
	op, size := v.Op, uint64(0)
	if op == ir.Write {
		op, size = ir.MayBeUnwritten, v.AccessType().Size()
	} else {
		size = v.Aux.(ir.Extent).Size
	}
	always := v.Block
	for r.blocks[always.ID] {
		always = r.cfg.Dominator(always)
	}
	for _, earlier := range slices.Backward(always.Values) {
		if earlier.Op == ir.Barrier || earlier.Op == ir.Clear {
			break
		}
		if extent, _ := earlier.Aux.(ir.Extent); earlier.Op == op && extent.Mode == ir.Reads && extent.Size == size && slices.Equal(earlier.Args, v.Args[:3]) {
			return true
		}
	}
	return false
}
