package clsource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A bundle is a set of neighbouring reads, or of writes, that is printed as one access of a vector. A GPU needs
// such wide accesses to reach its full bandwidth.
type bundle struct {
	leader *ir.Value   // the access at whose place the bundle is printed: the first read or the last write
	lanes  []*ir.Value // nil for a lane that is read but not used
	base   *ir.Value   // the bundle's offset is base, which may be nil, plus start
	start  uint64
}

func constantOf(access *ir.Value) uint64 {
	_, constant := access.SplitOffset()
	return constant
}

// bundle puts each read and write of a block into a bundle. It cuts the block into runs of similar accesses with no
// other effect between them, and splits each run into vectors.
func (p *printer) bundle(b *ir.Block) map[*ir.Value]*bundle {
	bundles := map[*ir.Value]*bundle{}
	var run []*ir.Value
	for _, v := range b.Values {
		if v.Op.Pure() || p.readsParam(v) {
			continue
		}
		if len(run) > 0 && !p.continues(run, v) {
			p.splitRun(run, bundles)
			run = nil
		}
		if v.Op == ir.Read || v.Op == ir.Write {
			run = append(run, v)
		}
	}
	return bundles
}

// continues reports whether v can join a run. It must be the same kind of access to the same object under the same
// condition, at a new offset that is a constant number of elements away. Private and volatile objects are not
// bundled.
func (p *printer) continues(run []*ir.Value, v *ir.Value) bool {
	first := run[0]
	if v.Op != first.Op || v.Args[0] != first.Args[0] || v.Args[2] != first.Args[2] ||
		v.AccessType() != first.AccessType() {
		return false
	}
	firstBase, firstConstant := first.SplitOffset()
	base, constant := v.SplitOffset()
	targets, _ := p.f.Targets(v.Args[0])
	return base == firstBase && (constant-firstConstant)%v.AccessType().Size() == 0 &&
		!slices.ContainsFunc(run, func(other *ir.Value) bool { return constantOf(other) == constant }) &&
		!slices.ContainsFunc(targets, func(o *ir.Object) bool { return p.volatile[o] || p.space(o) == "__private" })
}

func (p *printer) splitRun(run []*ir.Value, bundles map[*ir.Value]*bundle) {
	rest := slices.SortedFunc(slices.Values(run), func(a, b *ir.Value) int {
		return cmp.Compare(int64(constantOf(a)), int64(constantOf(b)))
	})
	for len(rest) > 0 {
		found, taken := p.widest(rest)
		for _, v := range run {
			if slices.Contains(rest[:taken], v) {
				bundles[v] = found
				if found.leader == nil || v.Op == ir.Write {
					found.leader = v
				}
			}
		}
		rest = rest[taken:]
	}
}

// widest makes the widest bundle that it can from the start of a run that is sorted by offset, and returns how many
// accesses that takes. Accesses that were one in the source are joined even if their alignment is only known at run
// time. Others are joined only where it is certain. An aligned read may have gaps, if it uses more than half of its
// lanes.
func (p *printer) widest(run []*ir.Value) (found *bundle, taken int) {
	first := run[0]
	size := first.AccessType().Size()
	base, constant := first.SplitOffset()
	for width := uint64(Padding); width > size; width /= 2 {
		found = &bundle{lanes: make([]*ir.Value, width/size), base: base, start: constant}
		aligned := p.isAligned(base, constant%size, width)
		if aligned {
			found.start -= constant % width
		}
		taken = 0
		for taken < len(run) {
			distance := constantOf(run[taken]) - found.start
			if distance >= width || !aligned && run[taken].Pos != first.Pos {
				break
			}
			found.lanes[distance/size] = run[taken]
			taken++
		}
		if taken == len(found.lanes) || aligned && first.Op == ir.Read && 2*taken > len(found.lanes) {
			return found, taken
		}
	}
	return &bundle{lanes: run[:1], base: base, start: constant}, 1
}

func (p *printer) isAligned(base *ir.Value, constant, width uint64) bool {
	if width == 1 {
		return true
	}
	return !p.misaligned && constant%width == 0 && (base == nil || width <= 1<<min(analysis.TrailingZeros(base), 8))
}

// An address is an expression for the bytes of an access, and another for whether they are aligned.
type address struct{ bytes, aligned string }

func (p *printer) address(at place, base *ir.Value, constant, width uint64) address {
	offset := fmt.Sprint(constant, "UL")
	if base != nil {
		offset = fmt.Sprintf("(%s + %s)", name(base), offset)
	}
	a := address{fmt.Sprintf("(%s + %s)", at.start, offset), "true"}
	if p.misaligned && at.space == "__global" {
		offset = "(size_t)" + a.bytes
	}
	if !p.isAligned(base, constant, width) {
		a.aligned = fmt.Sprintf("%s %% %d == 0", offset, width)
	}
	return a
}

func (at place) pointerTo(typeName string, a address) string {
	qualifier := ""
	if at.volatile {
		qualifier = "volatile "
	}
	return fmt.Sprintf("(%s%s %s *)%s", qualifier, at.space, typeName, a.bytes)
}

// move prints a bundle. A misaligned access would end a GPU's context, so it is printed with a fallback that moves
// bytes. It then has the same effect as on the CPU.
func (p *printer) move(b *bundle) {
	reads := b.leader.Op == ir.Read
	for _, v := range b.lanes {
		if v != nil && reads && !v.Args[2].IsConst(1) {
			p.line("%s = 0;", name(v))
		}
	}
	p.atEachPlace(b.leader, func(at place) {
		if reads || at.space != "__constant" {
			p.moveAt(at, b)
		}
	})
}

func (p *printer) moveAt(at place, b *bundle) {
	t, lanes := b.leader.AccessType(), len(b.lanes)
	a := p.address(at, b.base, b.start, t.Size()*uint64(lanes))
	typeName := vectorName(t, lanes)
	memory := "*" + at.pointerTo(typeName, a)
	if lanes == 1 {
		memory = "*" + at.pointerTo("any_"+typeName, a)
	}
	p.when(a.aligned, func() {
		if b.leader.Op == ir.Write {
			var values []*ir.Value
			for _, v := range b.lanes {
				values = append(values, v.Args[3])
			}
			p.line("%s = (%s)(%s);", memory, typeName, names(values))
			return
		}
		var taken []string
		for i, v := range b.lanes {
			if v != nil {
				taken = append(taken, fmt.Sprintf("%s = read%s;", name(v), laneName(i, lanes)))
			}
		}
		p.line("{ %s read = %s; %s }", typeName, memory, strings.Join(taken, " "))
	})
	if a.aligned == "true" {
		return
	}
	p.line("else {")
	switch v := b.leader; {
	case lanes > 1:
		for _, v := range b.lanes {
			p.moveAt(at, &bundle{v, []*ir.Value{v}, b.base, constantOf(v)})
		}
	case v.Op == ir.Read:
		p.line("%s = as_%s(vload%d(0, %s));", name(v), typeName, t.Size(), a.bytes)
	default:
		p.line("vstore%d(as_uchar%[1]d(%s), 0, %s);", t.Size(), name(v.Args[3]), a.bytes)
	}
	p.line("}")
}

// atomics has the function of OpenCL C 1.2 for each kind of atomic operation. A load is an or with its operand of
// zero.
var atomics = [...]string{
	ir.AtomicLoad: "or", ir.AtomicStore: "xchg", ir.AtomicExchange: "xchg", ir.AtomicCompareExchange: "cmpxchg",
	ir.AtomicAdd: "add", ir.AtomicSub: "sub", ir.AtomicAnd: "and", ir.AtomicOr: "or", ir.AtomicXor: "xor",
	ir.AtomicSMin: "min", ir.AtomicSMax: "max", ir.AtomicUMin: "min", ir.AtomicUMax: "max",
}

func (p *printer) update(v *ir.Value) {
	how := v.Aux.(ir.Atomicity)
	typeName := typeNames[v.Type]
	family := "atomic_"
	if how.Kind == ir.AtomicSMin || how.Kind == ir.AtomicSMax {
		typeName = signedNames[v.Type]
	}
	if v.Type == ir.I64 {
		family = "atom_"
		p.needLongAtomics(v, "it has atomic operations on 64 bits")
	}
	operands := fmt.Sprintf("(%s)%s", typeName, name(v.Args[3]))
	if how.Kind == ir.AtomicCompareExchange {
		operands = name(v.Args[4]) + ", " + operands
	}
	if o := p.f.StaticObject(v.Args[0]); o != nil && o.Space == ir.Private {
		p.refuse(v, "it has an atomic operation on private memory")
	}
	p.line("%s = 0;", name(v))
	p.atEachPlace(v, func(at place) {
		if at.space != "__global" && at.space != "__local" {
			return
		}
		fence := func(order ir.Order) {
			if how.Order&order != 0 && at.space == "__global" {
				p.fence(v, how.Scope, allFences)
			} else if how.Order&order != 0 {
				p.fence(v, ir.GroupScope, allFences)
			}
		}
		a := p.address(at, v.Args[1], 0, v.Type.Size())
		at.volatile = true
		p.when(a.aligned, func() {
			fence(ir.Release)
			if how.Kind.IsReal() {
				p.updateReal(v, family, at.pointerTo(typeName, a))
			} else {
				p.line("%s = %s%s(%s, %s);", name(v), family, atomics[how.Kind], at.pointerTo(typeName, a), operands)
			}
			fence(ir.Acquire)
		})
	})
}

// realAtomics has the formula for each kind of atomic operation on floating-point numbers.
var realAtomics = map[ir.AtomicKind]string{
	ir.AtomicFAdd: "%s + %s", ir.AtomicFMin: "fmin(%s, %s)", ir.AtomicFMax: "fmax(%s, %s)",
}

// updateReal prints a loop of compare-exchanges, as OpenCL C 1.2 has atomic arithmetic only for integers.
func (p *printer) updateReal(v *ir.Value, family, pointer string) {
	kind := v.Aux.(ir.Atomicity).Kind
	t := kind.OperandType(v.Type)
	if t == ir.F64 {
		p.needDoubles(v)
	}
	asReal := func(bits string) string { return fmt.Sprintf("as_%s(%s)", typeNames[t], bits) }
	next := fmt.Sprintf(realAtomics[kind], asReal("old"), asReal(fmt.Sprintf("(%s)%s", typeNames[v.Type], name(v.Args[3]))))
	p.line("for (%s old = *(%s);; old = %s) {", typeNames[v.Type], pointer, name(v))
	p.line("%s = %scmpxchg(%s, old, as_%s(%s));", name(v), family, pointer, typeNames[v.Type], next)
	p.line("if (%s == old) break;", name(v))
	p.line("}")
}

func (p *printer) needDoubles(v *ir.Value) {
	if !p.Doubles {
		p.refuse(v, "it computes with doubles, and the device lacks cl_khr_fp64")
	}
}

func (p *printer) needLongAtomics(v *ir.Value, why string) {
	if !p.LongAtomics {
		p.refuse(v, why+", and the device lacks cl_khr_int64_base_atomics or cl_khr_int64_extended_atomics")
	}
}
