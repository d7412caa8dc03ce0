package prove

import (
	"encoding/binary"
	"math"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Many hosts change the grid or an argument from one launch to the next. The prover works on intervals anyway, so it
// can take an interval for each of those numbers too. One proof then holds for a whole range of launches.

// The parameters of a launch are the numbers that may vary within a range. The first are those of the grid, each for
// three dimensions. The sizes of the buffers follow, and then the values that the kernel reads from its arguments.
const (
	gridOffsets    = 0
	gridSizes      = 3
	gridRemainders = 6 // of the global size, divided by the local size
	gridParameters = 9
)

// parameterSources says where the parameters of a kernel's launches come from.
type parameterSources struct {
	buffers []int       // the indexes of the objects whose sizes are parameters
	reads   []*ir.Value // the Reads at constant offsets in arguments
	// sizeIndex has, by object, and readIndex, by Read, the index of its parameter.
	sizeIndex map[int]int
	readIndex map[*ir.Value]int
	// wholeArguments has the indexes of the objects that hold the arguments which are read at other offsets.
	wholeArguments []int
}

// findParameters must follow findRelevant.
func (p *Prover) findParameters() {
	p.sizeIndex = map[int]int{}
	p.readIndex = map[*ir.Value]int{}
	for i, o := range p.f.Objects {
		if o.IsBuffer() {
			p.sizeIndex[i] = gridParameters + len(p.buffers)
			p.buffers = append(p.buffers, i)
		}
	}
	for _, v := range slices.Concat(p.relevant...) {
		if v.Op != ir.Read || !p.f.Repeatable(v) || p.f.StaticObject(v.Args[0]).Param == nil {
			continue
		}
		switch object := int(v.Args[0].Int); {
		case v.Args[1].Op == ir.Const:
			p.readIndex[v] = gridParameters + len(p.buffers) + len(p.reads)
			p.reads = append(p.reads, v)
		case !slices.Contains(p.wholeArguments, object):
			p.wholeArguments = append(p.wholeArguments, object)
		}
	}
}

// eachParameter visits the parameters of a launch in order, each as an interval.
func (p *Prover) eachParameter(launch *engine.Launch, visit func(interval)) {
	grid := &launch.Grid
	for _, offset := range grid.Offset {
		visit(constant(ir.I64, offset))
	}
	for _, size := range grid.Global {
		visit(constant(ir.I64, size))
	}
	for d, size := range grid.Global {
		visit(constant(ir.I64, size%max(grid.Local[d], 1)))
	}
	for _, i := range p.buffers {
		visit(constant(ir.I64, launch.Objects[i].Fields[ir.FieldSize]))
	}
	for _, v := range p.reads {
		visit(decode(v, launch, v.Args[1].Int))
	}
}

// decode returns what a Read finds at an offset in an argument or a constant.
func decode(read *ir.Value, launch *engine.Launch, offset uint64) interval {
	if bits, ok := read.Type.Decode(launch.Objects[read.Args[0].Int].Bytes(), offset); ok {
		return constant(read.Type, bits)
	}
	return anyOf(read.Type)
}

// AppendKey appends the key of a launch, which is all that the analysis reads of it. Equal keys give equal facts.
func (p *Prover) AppendKey(key []byte, launch *engine.Launch) []byte {
	key = p.appendCommon(key, launch)
	p.eachParameter(launch, func(parameter interval) { key = binary.AppendVarint(key, parameter.lo) })
	return key
}

// appendCommon appends the part of a key that the launches of a range have in common.
func (p *Prover) appendCommon(key []byte, launch *engine.Launch) []byte {
	key = append(key, byte(launch.Grid.Dimensions))
	for _, size := range launch.Grid.Local {
		key = binary.AppendUvarint(key, size)
	}
	for i, o := range p.f.Objects {
		if o.Param == nil || o.Immutable() {
			continue // the same in every launch, or a shadow that follows from its object
		}
		for field := ir.FieldSize; field < ir.FieldOrigins; field++ {
			if field != ir.FieldSize || !o.IsBuffer() {
				key = binary.AppendUvarint(key, launch.Objects[i].Fields[field])
			}
		}
	}
	for _, i := range p.wholeArguments {
		key = append(key, launch.Objects[i].Bytes()...)
	}
	return key
}

// A Range is the launches of a kernel whose parameters lie within some bounds, and that agree in the rest of their
// keys. It never changes.
type Range struct {
	common string
	bounds []interval // by parameter
}

// RangeOf returns the range of the launches that have the same key as the given one.
func (p *Prover) RangeOf(launch *engine.Launch) *Range {
	r := &Range{common: string(p.appendCommon(nil, launch))}
	p.eachParameter(launch, func(parameter interval) { r.bounds = append(r.bounds, parameter) })
	return r
}

// Contains reports whether all launches of other are in r.
func (r *Range) Contains(other *Range) bool {
	holds := func(own, theirs interval) bool { return own.union(theirs) == own }
	return r.common == other.common && slices.EqualFunc(r.bounds, other.bounds, holds)
}

// Hull returns the least range that contains r and other, or nil if there is none.
func (r *Range) Hull(other *Range) *Range {
	if r.common != other.common || !r.hasModestGrids() || !other.hasModestGrids() {
		return nil
	}
	hull := &Range{r.common, slices.Clone(r.bounds)}
	for i, theirs := range other.bounds {
		hull.bounds[i] = hull.bounds[i].union(theirs)
	}
	return hull
}

// hasModestGrids reports whether the numbers of the grids are so small that no sum of them wraps.
func (r *Range) hasModestGrids() bool {
	isVast := func(b interval) bool { return b.lo < 0 || b.hi > maxMagnitude }
	return !slices.ContainsFunc(r.bounds[:gridParameters], isVast)
}

// Extrapolate guesses where later launches will lie, given that a range has grown from an earlier one to a hull. Each
// bound that has moved goes on by so many times that distance. It does not cross zero, as few sizes and indexes do.
func (p *Prover) Extrapolate(earlier, hull *Range, times int64) *Range {
	wider := &Range{hull.common, slices.Clone(hull.bounds)}
	onward := func(from, to, limit int64) int64 {
		distance := float64(times) * (float64(to) - float64(from))
		room := float64(limit) - float64(to)
		switch {
		case distance == 0:
			return to
		case math.Abs(distance) >= min(math.Abs(room), maxMagnitude):
			return limit
		}
		return to + int64(distance)
	}
	for i, now := range hull.bounds {
		before, limits := earlier.bounds[i], p.limitsOf(i)
		if now.lo >= 0 {
			limits.lo = max(limits.lo, min(now.lo, 1))
		}
		further := interval{onward(before.lo, now.lo, limits.lo), onward(before.hi, now.hi, limits.hi), now.zeros}
		wider.bounds[i] = now.union(further.aligned(now.zeros))
	}
	return wider
}

// limitsOf returns the values that a parameter may have.
func (p *Prover) limitsOf(parameter int) interval {
	if read := parameter - gridParameters - len(p.buffers); read >= 0 {
		return anyOf(p.reads[read].Type)
	}
	return interval{hi: maxMagnitude}
}

// sizeOf returns the sizes that an object has in the launches.
func (a *launchAnalysis) sizeOf(object int) interval {
	if i, isParameter := a.sizeIndex[object]; isParameter {
		return a.parameters[i]
	}
	if o := a.f.Objects[object]; o.Shadow != nil && o.Space != ir.Local && o.Space != ir.Private && !a.fixedSizes {
		return interval{hi: math.MaxInt64}
	}
	return constant(ir.I64, a.launch.Objects[object].Fields[ir.FieldSize])
}

// hasFixedSizes reports whether each buffer has one size in all launches of a range.
func (p *Prover) hasFixedSizes(r *Range) bool {
	varies := func(size interval) bool { return size.lo != size.hi }
	return !slices.ContainsFunc(r.bounds[gridParameters:][:len(p.buffers)], varies)
}
