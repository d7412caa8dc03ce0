package prove

import (
	"slices"

	"clinic/internal/engine"
	"clinic/internal/ir"
)

// Most kernels use their local and private memory in the same way in every group: which work-item touches
// which byte, and when, depends on local ids and the launch's arguments alone. However intricate that
// pattern is, one group that runs it without a race or an unwritten byte has then proved it for all.

// DoubtTopic is that of the notice that a read has met an unwritten byte. Its argument is the shadow.
const DoubtTopic = "doubt"

// Unproved returns a copy of a kernel that relies on no facts, and can rehearse.
func Unproved(kernel *ir.Function) *ir.Function {
	f := kernel.Clone()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.Doubtful:
			t := ir.IntType(8 * uint(v.Aux.(ir.Extent).Size))
			unwritten := b.OpConst(ir.Ne, b.Emit(ir.Read, t, slices.Clone(v.Args)...), t.Mask())
			b.EmitAux(ir.Notify, ir.Void, ir.Notice{Topic: DoubtTopic}, b.Op(ir.And, v.Args[2], unwritten), v.Args[0])
			return v.Args[2]
		case ir.Contested:
			return v.Args[2]
		}
		return v
	})
	return f
}

// AfterRehearsal is Prove for a launch of which one group has run unproved. The suspects, by index,
// are the objects that had a race in it and the shadows that gave a doubt.
func (p *Prover) AfterRehearsal(launch *engine.Launch, suspects []bool) *Facts {
	a := p.analyse(launch, nil)
	contested := a.findContested()
	settled := a.findRepetitive(contested)
	for i, suspect := range suspects {
		settled[i] = settled[i] && !suspect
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
		return o.Shadow != nil && o.Shadow.Field == ir.FieldWritten && o.Space != ir.Global
	})
}

// findRepetitive returns, by index, the objects with open questions that every group answers alike.
func (a *analysis) findRepetitive(contested map[*ir.Value]bool) []bool {
	asked, repetitive := make([]bool, len(a.f.Objects)), slices.Repeat([]bool{true}, len(a.f.Objects))
	open := slices.DeleteFunc(slices.Clone(a.questions), func(v *ir.Value) bool { return v.Op != ir.Doubtful && !contested[v] })
	if len(open) == 0 {
		return asked
	}
	variance := a.findVariance()
	for v := range a.f.Values {
		ordered := v.Op == ir.Fence || v.Op == ir.Update && v.Aux.(ir.Atomicity).Order != ir.Relaxed
		if a.reached[v.Block.ID] && (ordered || v.Op == ir.Barrier && (variance.blocks[v.Block.ID] || v.Args[0].Op != ir.Const)) {
			return asked
		}
	}
	for _, v := range slices.Concat(open, a.markings) {
		if !a.reached[v.Block.ID] {
			continue
		}
		varies := v.Args[0].Op != ir.Const || variance.blocks[v.Block.ID] || slices.ContainsFunc(v.Args[:min(len(v.Args), 3)], variance.of)
		targets, _ := a.f.Targets(v.Args[0])
		for _, o := range targets {
			i := slices.Index(a.f.Objects, o)
			asked[i] = asked[i] || v.Type == ir.I1
			repetitive[i] = repetitive[i] && !varies && (o.Space == ir.Local || o.Space == ir.Private)
		}
	}
	for i := range asked {
		asked[i] = asked[i] && repetitive[i]
	}
	return asked
}
