package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// An id is one of the numbers that tell work-items apart. The zero id stands for any other number.
type id struct {
	op        ir.Op // GlobalID, LocalID or GroupID
	dimension uint64
	// A divisor other than 0 makes it the quotient of that number, or else the remainder.
	divisor  int64
	quotient bool
}

// parts returns the quotient and the remainder of a term for a whole id, which is not negative.
func (t term) parts(divisor int64) (quotient, remainder term) {
	return term{id: id{t.id.op, t.id.dimension, divisor, true}, factor: 1, lo: t.lo / divisor, hi: t.hi / divisor},
		term{id: id{t.id.op, t.id.dimension, divisor, false}, factor: 1, hi: min(t.hi, divisor-1)}
}

// A form is a constant plus a sum of terms, in numbers that never wrap.
type form struct {
	constant int64
	terms    []term
}

// A term is a factor times an id, or times a number of which only its bounds are known.
type term struct {
	id     id
	value  *ir.Value // that number, if the kernel computes it
	factor int64
	lo, hi int64
}

// maxMagnitude keeps sums of terms far from overflow.
const maxMagnitude = 1 << 48

// maxFormDepth and maxEffort bound the search for one form, which may come upon a value by very many ways.
const (
	maxFormDepth = 24
	maxEffort    = 1000
)

// goesOn reports whether the search may take another step, and counts it. A search starts at depth 0.
func (a *analysis) goesOn(depth int) bool {
	if depth == 0 {
		a.effort = 0
	}
	a.effort++
	return depth < maxFormDepth && a.effort < maxEffort
}

func (f form) plus(other form, factor int64) form {
	sum := form{f.constant + factor*other.constant, slices.Clone(f.terms)}
	for _, t := range other.terms {
		t.factor *= factor
		same := func(own term) bool { return own.id == t.id && own.value == t.value && (t.id != id{} || t.value != nil) }
		if i := slices.IndexFunc(sum.terms, same); i >= 0 {
			sum.terms[i].factor += t.factor
		} else {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t term) bool { return t.factor == 0 })
	return sum
}

// scalable reports whether the form, times a factor, stays small.
func (f form) scalable(factor int64) bool {
	magnitude := max(float64(f.constant), -float64(f.constant))
	for _, t := range f.terms {
		magnitude += max(float64(t.factor), -float64(t.factor)) * max(1, float64(t.hi), -float64(t.lo))
	}
	return magnitude*max(1, float64(factor), -float64(factor)) < maxMagnitude
}

// linear expresses the signed value of v, as a block sees it, in terms of ids.
func (a *analysis) linear(v *ir.Value, in *ir.Block, depth int) form {
	r := a.at(v, in, 0)
	if r.lo >= r.hi {
		return form{constant: r.lo}
	}
	if a.goesOn(depth) {
		if f, ok := a.expand(v, in, depth+1); ok && f.scalable(1) {
			return f
		}
	}
	return a.opaque(v, in)
}

// opaque returns a form that knows only v's bounds.
func (a *analysis) opaque(v *ir.Value, in *ir.Block) form {
	// Terms of one value cancel, so they must count in the same unit, whatever more a block knows of its alignment.
	r, zeros := a.at(v, in, 0), a.intervalOf(v).zeros
	return form{terms: []term{{value: v, factor: 1 << zeros, lo: r.lo >> zeros, hi: r.hi >> zeros}}}
}

func (a *analysis) expand(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	switch v.Op {
	case ir.GlobalID, ir.LocalID, ir.GroupID:
		return a.idForm(id{op: v.Op, dimension: v.Int}, in), true
	case ir.SExt, ir.ZExt, ir.Trunc:
		if a.keepsValue(v, in) {
			return a.linear(v.Args[0], in, depth), true
		}
	case ir.Add, ir.Sub, ir.Mul, ir.Shl:
		return a.expandArithmetic(v, in, depth)
	case ir.And: // that rounds down what is round already
		if x, mask := a.at(v.Args[0], in, 0), v.Args[1]; mask.Op == ir.Const && ^mask.Int&v.Type.Mask() < 1<<x.zeros {
			return a.linear(v.Args[0], in, depth), true
		}
		return a.expandDivision(v, in, depth)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem, ir.LShr, ir.AShr:
		return a.expandDivision(v, in, depth)
	case ir.Xor, ir.Or:
		return a.expandSetBit(v, in, depth)
	case ir.Phi:
		return a.expandCounter(v, in, depth)
	}
	return form{}, false
}

// operandAt looks harder at a value than the analysis of the whole kernel did.
func (a *analysis) operandAt(v *ir.Value, in *ir.Block) interval { return a.at(v, in, 3) }

func (a *analysis) keepsValue(conversion *ir.Value, in *ir.Block) bool {
	x, all := a.operandAt(conversion.Args[0], in), anyOf(conversion.Type)
	return conversion.Args[0].Type != ir.I1 && conversion.Type != ir.I1 &&
		all.lo <= x.lo && x.hi <= all.hi && (conversion.Op != ir.ZExt || x.lo >= 0)
}

func (a *analysis) expandArithmetic(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	op, x, y := v.Op, v.Args[0], v.Args[1]
	xRange, yRange := a.operandAt(x, in), a.operandAt(y, in)
	if op == ir.Shl {
		if yRange.lo != yRange.hi || yRange.lo < 0 || yRange.lo > int64(v.Type.Bits())-2 {
			return form{}, false
		}
		op, yRange = ir.Mul, exactly(1<<yRange.lo)
	}
	if _, fits := exactCorners(op, v.Type, xRange, yRange); !fits {
		return form{}, false
	}
	if op == ir.Mul {
		if xRange.lo == xRange.hi {
			x, yRange = y, xRange
		}
		if yRange.lo != yRange.hi {
			return form{}, false
		}
		f := a.linear(x, in, depth)
		return form{}.plus(f, yRange.lo), f.scalable(yRange.lo)
	}
	sign := int64(1)
	if op == ir.Sub {
		sign = -1
	}
	left, right := a.linear(x, in, depth), a.linear(y, in, depth)
	return left.plus(right, sign), left.scalable(1) && right.scalable(1)
}

// clearBit returns a bit of v that is clear behind `if ((v ^ bit) > v)`, as in a sorting network, or 0.
func (a *analysis) clearBit(v *ir.Value, in *ir.Block) int64 {
	for _, r := range a.relations[v.ID] {
		if r.other.Op != ir.Xor || !slices.Contains(r.other.Args, v) || r.above || !a.cfg.Dominates(r.from, in) {
			continue
		}
		if bit := a.intervalOf(otherOperand(r.other, v)); bit.lo == bit.hi && 0 < bit.lo && bit.lo < maxMagnitude && bit.lo&(bit.lo-1) == 0 {
			return bit.lo
		}
	}
	return 0
}

func otherOperand(of, operand *ir.Value) *ir.Value { return of.Args[1-slices.Index(of.Args, operand)] }

func (a *analysis) expandSetBit(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	for _, x := range v.Args {
		if bit := a.clearBit(x, in); bit > 0 && a.intervalOf(otherOperand(v, x)) == exactly(bit) {
			return a.linear(x, in, depth).plus(form{constant: bit}, 1), true
		}
	}
	return form{}, false
}

// expandDivision handles an id that is split into a row and a column.
func (a *analysis) expandDivision(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	x, y := v.Args[0], a.at(v.Args[1], in, 0)
	if other := a.at(x, in, 0); v.Op == ir.And && other.lo == other.hi {
		x, y = v.Args[1], other
	}
	divisor := y.lo
	switch {
	case y.lo != y.hi || y.lo < 0:
		return form{}, false
	case v.Op == ir.And && y.lo&(y.lo+1) == 0:
		divisor++
	case (v.Op == ir.LShr || v.Op == ir.AShr) && y.lo < int64(v.Type.Bits())-1:
		divisor = 1 << y.lo
	case v.Op < ir.SDiv || v.Op > ir.URem:
		return form{}, false
	}
	f := a.linear(x, in, depth)
	if divisor < 1 || f.constant != 0 || len(f.terms) != 1 {
		return form{}, false
	}
	whole := f.terms[0]
	part, remainder := whole.parts(divisor)
	if v.Op == ir.And || v.Op == ir.SRem || v.Op == ir.URem {
		part = remainder
	}
	return form{terms: []term{part}}, whole.id != id{} && whole.id.divisor == 0 && whole.factor == 1 && whole.lo >= 0
}

// splitAlike writes each whole id in some forms as its quotient and remainder, if any of them has a part of it.
func splitAlike(forms ...*form) {
	var parts []id
	for _, f := range forms {
		for _, t := range f.terms {
			if t.id.divisor != 0 {
				parts = append(parts, t.id)
			}
		}
	}
	for _, f := range forms {
		split := form{constant: f.constant}
		for _, t := range f.terms {
			i := slices.IndexFunc(parts, func(part id) bool { return t.id == id{op: part.op, dimension: part.dimension} })
			if i < 0 || t.lo < 0 {
				split = split.plus(form{terms: []term{t}}, 1)
				continue
			}
			quotient, remainder := t.parts(parts[i].divisor)
			quotient.factor = parts[i].divisor
			split = split.plus(form{terms: []term{quotient, remainder}}, t.factor)
		}
		*f = split
	}
}

// idTerm returns an id, with the bounds that the branches before a block give it or a copy of it.
func (a *analysis) idTerm(which id, in *ir.Block) term {
	r := a.gridValue(which.op, which.dimension)
	whole := r
	for _, copied := range a.idCopies[which] {
		if a.cfg.Dominates(copied.Block, in) && whole.lo >= 0 && whole.hi <= narrowest(copied) {
			r = r.intersect(a.at(copied, in, 0))
		}
	}
	return term{id: which, factor: 1, lo: r.lo, hi: r.hi}
}

// idForm is idTerm, split at a bit that the branches show to be clear.
func (a *analysis) idForm(which id, in *ir.Block) form {
	t, whole := a.idTerm(which, in), a.gridValue(which.op, which.dimension)
	for _, copied := range a.idCopies[which] {
		if bit := a.clearBit(copied, in); bit > 0 && whole.lo >= 0 && whole.hi <= narrowest(copied) {
			above, below := t.parts(2 * bit)
			above.factor, below.hi = 2*bit, min(below.hi, bit-1)
			return form{terms: []term{above, below}}
		}
	}
	return form{terms: []term{t}}
}

// narrowest returns the greatest number that passes unchanged through the conversions which lead to v.
func narrowest(v *ir.Value) int64 {
	if len(v.Args) == 0 {
		return anyOf(v.Type).hi
	}
	return min(anyOf(v.Type).hi, narrowest(v.Args[0]))
}

func (p *Prover) findIDCopies() {
	p.idCopies = map[id][]*ir.Value{}
	for _, b := range p.f.Blocks {
		for _, v := range p.relevant[b.ID] {
			source := v
			for (source.Op == ir.Trunc || source.Op == ir.SExt || source.Op == ir.ZExt) && source.Type != ir.I1 {
				source = source.Args[0]
			}
			if ir.GlobalID <= source.Op && source.Op <= ir.GroupID && len(p.relations[v.ID]) > 0 {
				p.idCopies[id{op: source.Op, dimension: source.Int}] = append(p.idCopies[id{op: source.Op, dimension: source.Int}], v)
			}
		}
	}
}
