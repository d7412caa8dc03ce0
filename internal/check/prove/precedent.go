package prove

import (
	"hash/maphash"
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Programs launch one kernel again and again on the same grid, mesh or sparse matrix, with accesses such as
// out[index[id]] that no reasoning can show to be free of races. But which work-item touches which byte of the buffer
// then depends only on arguments, and on buffers that the kernel does not write. A precedent is an earlier launch that
// ran with the race check, had no race, and had the same arguments and the same bytes in those buffers. A launch that
// has a precedent makes the same accesses, so it has no race either, and can run without that check.

// A pattern is the accesses to one global object that the race check watches.
type pattern struct {
	object int
	// inputs are the objects whose contents decide those accesses, by index.
	inputs []int
}

// findPatterns returns the patterns that neither timing nor the kernel's own results can change.
func (p *Prover) findPatterns() (patterns []*pattern) {
	slicer := analysis.NewSlicer(p.f, analysis.Control|analysis.Memory)
	if slicer.IsWritten(p.f.Objects[0]) {
		return nil // a write to memory that is found by its address might change any input
	}
	var barriers []*ir.Value
	for v := range p.f.Values {
		if race.Orders(v) {
			barriers = append(barriers, v)
		}
	}
	for i, o := range p.f.Objects {
		if !p.stamped[i] || o.Space == ir.Local {
			continue
		}
		roots := slices.Clone(barriers)
		for _, c := range p.candidates {
			if c.open || slices.Contains(c.targets, i) {
				roots = append(roots, c.Value)
			}
		}
		if inputs, ok := p.inputsOf(slicer, roots); ok {
			patterns = append(patterns, &pattern{i, inputs})
		}
	}
	return patterns
}

// inputsOf returns the global and constant objects that some values depend on. It fails if they also depend on
// something that may differ in the next launch: an atomic operation, an address, a shadow, or what the kernel writes
// to global memory.
func (p *Prover) inputsOf(slicer *analysis.Slicer, roots []*ir.Value) (inputs []int, ok bool) {
	for v := range slicer.Slice(roots...) {
		if v.Op == ir.Update || v.Op == ir.Find || isAddress(v) {
			return nil, false
		}
		for _, o := range slicer.ObjectsRead(v) {
			switch i := slices.Index(p.f.Objects, o); {
			case i == 0 || o.Space != ir.Global && o.Space != ir.Constant:
			case slicer.IsWritten(o) || o.Shadow != nil:
				return nil, false
			case !slices.Contains(inputs, i):
				inputs = append(inputs, i)
			}
		}
	}
	return inputs, true
}

func isAddress(v *ir.Value) bool { return v.Op == ir.Info && ir.Field(v.Int) == ir.FieldAddress }

// A Precedent says what a launch without a race proves about later ones.
type Precedent struct {
	// Facts hold for a launch if those that Prover.Precedent took do, and its Digest equals that of a launch without a
	// race. That launch may have had other facts, and another Precedent.
	Facts   *Facts
	prover  *Prover
	objects []int // of the patterns
	inputs  []int
}

// Precedent returns what a launch with the given facts proves if it runs without a race.
// It returns nil if that is no more than those facts.
func (p *Prover) Precedent(launch *engine.Launch, facts *Facts) *Precedent {
	// In most launches every race has been ruled out, and finding the patterns takes time.
	if !p.LeavesPossibleRaces(facts) {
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
				precedent = &Precedent{Facts: facts.clone(), prover: p}
				precedent.Facts.Work = facts.Work
			}
			precedent.Facts.outcomes[i] = givesFalse
			precedent.objects = append(precedent.objects, pattern.object)
			precedent.inputs = append(precedent.inputs, pattern.inputs...)
		}
	}
	if precedent != nil {
		precedent.objects = slices.Compact(precedent.objects)
		slices.Sort(precedent.inputs)
		precedent.inputs = slices.Compact(precedent.inputs)
	}
	return precedent
}

// LeavesPossibleRaces reports whether some access needs the race check in spite of the facts.
func (p *Prover) LeavesPossibleRaces(facts *Facts) bool {
	for i, v := range p.questions {
		if v.Op == ir.MayRace && facts.outcomes[i]&givesTrue != 0 {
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

// Digest is a hash of all that decides a launch's accesses. It reads the bytes of the inputs
// themselves, so it does not matter who may have written them, or how.
func (p *Precedent) Digest(launch *engine.Launch) (digest uint64) {
	digest = maphash.Comparable(digestSeed, launch.Grid)
	for _, object := range p.objects {
		digest = maphash.Comparable(digestSeed, [2]uint64{digest, uint64(object)})
	}
	for i, o := range p.prover.f.Objects {
		if o.Param != nil {
			fields := [ir.FieldOrigins]uint64(launch.Objects[i].Fields[:])
			fields[ir.FieldAddress] = digest // no pattern depends on the address, so its place is free
			digest = maphash.Comparable(digestSeed, fields)
		}
	}
	for _, i := range p.inputs {
		contents := maphash.Bytes(digestSeed, launch.Objects[i].Bytes())
		digest = maphash.Comparable(digestSeed, [2]uint64{digest, contents})
	}
	return digest
}
