package prove

import (
	"hash/maphash"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Programs launch one kernel again and again on the same grid, mesh or sparse matrix. Which work-item touches
// which byte of a buffer then depends only on arguments and on buffers that the kernel does not write. If those
// are as they were in a launch that had no race, that launch is a precedent: this one can have none either.

// A pattern is the accesses to one global object that has stamps.
type pattern struct {
	object int
	// inputs are the objects whose contents decide them, by index.
	inputs []int
}

// findPatterns returns those that neither timing nor the kernel's own results can change.
func (p *Prover) findPatterns() (patterns []*pattern) {
	s := &slicer{Prover: p, deciders: p.cfg.Deciders(), writes: map[*ir.Object][]*ir.Value{}}
	var barriers []*ir.Value
	for v := range p.f.Values {
		switch v.Op {
		case ir.Barrier:
			barriers = append(barriers, v)
		case ir.Write, ir.Update, ir.Clear:
			targets, open := p.f.Targets(v.Args[0])
			if open {
				return nil
			}
			for _, o := range targets {
				s.writes[o] = append(s.writes[o], v)
			}
		}
	}
	for i, o := range p.f.Objects {
		if !p.stamped[i] || o.Space == ir.Local {
			continue
		}
		roots := slices.Clone(barriers)
		for _, c := range p.contenders {
			if c.open || slices.Contains(c.targets, i) {
				roots = append(roots, c.Value)
			}
		}
		if inputs, ok := s.inputsOf(roots); ok {
			patterns = append(patterns, &pattern{i, inputs})
		}
	}
	return patterns
}

// A slicer follows what values depend on, through data, control and memory (Weiser, "Program slicing", 1981).
type slicer struct {
	*Prover
	deciders [][]*ir.Block // see ir.CFG.Deciders
	writes   map[*ir.Object][]*ir.Value
}

func (s *slicer) inputsOf(work []*ir.Value) (inputs []int, ok bool) {
	seen, read := make([]bool, s.f.ValueCount()), map[*ir.Object]bool{}
	for ; len(work) > 0; work = work[1:] {
		v := work[0]
		if v.Op == ir.Const || seen[v.ID] {
			continue
		}
		seen[v.ID], work = true, append(work, v.Args...)
		switch {
		case v.Op == ir.Update || v.Op == ir.Find || v.Op == ir.Info && ir.Field(v.Int) == ir.FieldAddress:
			return nil, false
		case v.Op == ir.Phi:
			for _, pred := range v.Block.Preds {
				work = append(work, pred.Terminator())
			}
		case v.Op == ir.Read:
			targets, _ := s.f.Targets(v.Args[0])
			for _, o := range targets {
				shared := o.Space == ir.Global || o.Space == ir.Constant
				switch {
				case read[o]:
				case shared && (len(s.writes[o]) > 0 || o.Shadow != nil):
					return nil, false
				case shared:
					inputs = append(inputs, slices.Index(s.f.Objects, o))
				default:
					work = append(work, s.writes[o]...)
				}
				read[o] = true
			}
		case !v.Op.IsArithmetic():
			for _, decider := range s.deciders[v.Block.ID] {
				work = append(work, decider.Terminator())
			}
		}
	}
	return inputs, true
}

// A Precedent says what a launch without a race proves about later ones with the same key.
type Precedent struct {
	// Facts hold for those whose Digest is equal.
	Facts  *Facts
	inputs []int
}

// Precedent returns nil if it would prove no more than the facts of the launch do.
func (p *Prover) Precedent(launch *engine.Launch, facts *Facts) *Precedent {
	// Most launches have no stamps left, and finding the patterns takes time.
	if !facts.leavesContested(p.questions) {
		return nil
	}
	aliased := func(object int) bool { return launch.Objects[object].Fields[ir.FieldFamily] != 0 }
	var precedent *Precedent
	for _, pattern := range p.patterns() {
		if aliased(pattern.object) || slices.ContainsFunc(pattern.inputs, aliased) {
			continue
		}
		for i, v := range p.questions {
			if v.Op != ir.MayRace || !v.Args[0].IsConst(uint64(pattern.object)) || facts.outcomes[i]&givesTrue == 0 {
				continue
			}
			if precedent == nil {
				precedent = &Precedent{Facts: facts.Join(facts)}
			}
			precedent.Facts.outcomes[i], precedent.inputs = givesFalse, append(precedent.inputs, pattern.inputs...)
		}
	}
	if precedent != nil {
		slices.Sort(precedent.inputs)
		precedent.inputs = slices.Compact(precedent.inputs)
	}
	return precedent
}

func (f *Facts) leavesContested(questions []*ir.Value) bool {
	for i, v := range questions {
		if v.Op == ir.MayRace && f.outcomes[i]&givesTrue != 0 {
			return true
		}
	}
	return false
}

// Size returns how many bytes Digest reads.
func (p *Precedent) Size(launch *engine.Launch) (size uint64) {
	for _, i := range p.inputs {
		size += launch.Objects[i].Fields[ir.FieldSize]
	}
	return size
}

var digestSeed = maphash.MakeSeed()

// Digest sums up all that decides a launch's accesses, beyond its key. It reads the bytes
// themselves, so it does not matter who may have written them, or how.
func (p *Precedent) Digest(launch *engine.Launch) (digest uint64) {
	for _, i := range p.inputs {
		digest = maphash.Comparable(digestSeed, [2]uint64{digest, maphash.Bytes(digestSeed, launch.Objects[i].Bytes())})
	}
	return digest
}
