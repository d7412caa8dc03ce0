package prove

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
)

// An id is one of the numbers that tell work-items apart. The zero id stands for any other number.
type id struct {
	op        ir.Op // GlobalID, LocalID or GroupID; or GlobalOffset, which is the same in all
	dimension uint64
	// A divisor other than 0 makes it the quotient of that number, or else the remainder.
	divisor  int64
	quotient bool
}

// compare puts ids in some order.
func (i id) compare(other id) int {
	signedDivisor := func(of id) int64 {
		if of.quotient {
			return -of.divisor
		}
		return of.divisor
	}
	return cmp.Or(
		cmp.Compare(i.op, other.op),
		cmp.Compare(i.dimension, other.dimension),
		cmp.Compare(signedDivisor(i), signedDivisor(other)),
	)
}

// parts returns the quotient and the remainder of a term for a whole id, which is not negative.
func (t term) parts(divisor int64) (quotient, remainder term) {
	return term{id: id{t.id.op, t.id.dimension, divisor, true}, factor: 1, lo: t.lo / divisor, hi: t.hi / divisor},
		term{id: id{t.id.op, t.id.dimension, divisor, false}, factor: 1, hi: min(t.hi, divisor-1)}
}

// A form is a linear form: a constant plus a sum of terms, in numbers that never wrap. The offset of a[2*id + k + 1],
// where a holds floats and k is some number from 0 to 7, has the constant 4 and the terms 8*id and 4*k.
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

// plus returns f + factor*other.
func (f form) plus(other form, factor int64) form {
	sum := form{f.constant + factor*other.constant, slices.Clone(f.terms)}
	for _, t := range other.terms {
		t.factor *= factor
		identified := t.id != id{} || t.value != nil
		same := func(own term) bool { return identified && own.id == t.id && own.value == t.value }
		if i := slices.IndexFunc(sum.terms, same); i >= 0 {
			sum.terms[i].factor += t.factor
		} else {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t term) bool { return t.factor == 0 })
	return sum
}

// scalable reports whether the form, times a factor, stays below maxMagnitude, so that it is safe to compute with.
func (f form) scalable(factor int64) bool {
	magnitude := max(float64(f.constant), -float64(f.constant))
	for _, t := range f.terms {
		magnitude += max(float64(t.factor), -float64(t.factor)) * max(1, float64(t.hi), -float64(t.lo))
	}
	return magnitude*max(1, float64(factor), -float64(factor)) < maxMagnitude
}

// greatest returns the most that a form can be, which must be scalable.
func (f form) greatest() int64 {
	for _, t := range f.terms {
		f.constant += max(t.factor*t.lo, t.factor*t.hi)
	}
	return f.constant
}

// least returns the least that a form can be, which must be scalable.
func (f form) least() int64 {
	for _, t := range f.terms {
		f.constant += min(t.factor*t.lo, t.factor*t.hi)
	}
	return f.constant
}

// splitAlike makes some forms comparable. If any of them has the quotient or the remainder of an id by n,
// it writes the whole id as n*quotient + remainder in all of them.
func splitAlike(forms ...*form) {
	var parts []id
	for _, f := range forms {
		for _, t := range f.terms {
			if t.id.divisor != 0 {
				parts = append(parts, t.id)
			}
		}
	}
	if len(parts) == 0 {
		return
	}
	for _, f := range forms {
		split := form{constant: f.constant}
		for _, t := range f.terms {
			isPart := func(part id) bool { return t.id == id{op: part.op, dimension: part.dimension} }
			i := slices.IndexFunc(parts, isPart)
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
