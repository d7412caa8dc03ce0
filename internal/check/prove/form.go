package prove

import (
	"cmp"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// An id is one of the numbers that tell work-items apart, or a part of one. The zero id stands for any other number.
type id struct {
	op        ir.Op // GlobalID, LocalID or GroupID; or GlobalOffset, which is the same in all
	dimension uint64
	// of is set in place of those if the number is a value that the kernel computes from ids; see parts.go. It is set
	// together with an op for the parts of a ticket; see tickets.go.
	of *ir.Value
	// The part is number % modulus / divisor. Either may be 0 for none. A modulus is a multiple of the divisor.
	modulus, divisor int64
}

// whole returns the number of which the id is a part.
func (i id) whole() id { return id{op: i.op, dimension: i.dimension, of: i.of} }

// compare puts ids in some order.
func (i id) compare(other id) int {
	valueID := func(which id) int {
		if which.of == nil {
			return -1
		}
		return which.of.ID
	}
	return cmp.Or(
		cmp.Compare(i.op, other.op),
		cmp.Compare(i.dimension, other.dimension),
		cmp.Compare(valueID(i), valueID(other)),
		cmp.Compare(i.modulus, other.modulus),
		cmp.Compare(i.divisor, other.divisor),
	)
}

// canSplit reports whether the quotient and the remainder of an id are parts of the same number as it is.
func (i id) canSplit(divisor int64) bool {
	unit := max(i.divisor, 1)
	return divisor < maxMagnitude/unit && i.modulus%(unit*divisor) == 0
}

// parts returns the quotient and the remainder of an id that can be split so.
func (i id) parts(divisor int64) (quotient, remainder id) {
	quotient, remainder = i, i
	quotient.divisor = max(i.divisor, 1) * divisor
	remainder.modulus = quotient.divisor
	if quotient.divisor == 1 {
		quotient.divisor = 0
	}
	return quotient, remainder
}

// parts returns the quotient and the remainder of a term's id, which is not negative and can be split so.
func (t term) parts(divisor int64) (quotient, remainder term) {
	upper, lower := t.id.parts(divisor)
	return term{id: upper, factor: 1, lo: t.lo / divisor, hi: t.hi / divisor},
		term{id: lower, factor: 1, hi: min(t.hi, divisor-1)}
}

// A form is a linear form: a constant plus a sum of terms, in numbers that never wrap. The offset of a[2*id + k + 1],
// where a holds floats and k is some number from 0 to 7, has the constant 4 and the terms 8*id and 4*k.
type form struct {
	constant int64
	terms    []term
	// modulus is 0 for an exact form. Otherwise it is a power of two, and the value may differ from the form by any
	// multiple of it. That is what remains known if an operation may wrap.
	modulus int64
}

// isExact reports whether the form gives the value itself, and is safe to compute with.
func (f form) isExact() bool { return f.modulus == 0 && f.scalable(1) }

func (f form) hasID() bool {
	return slices.ContainsFunc(f.terms, func(t term) bool { return t.id != id{} })
}

// wrapped returns the form of a value of which only so many low bits are sure to agree with f.
func (f form) wrapped(bits int) form {
	f.modulus = commonDivisor(f.modulus, 1<<min(bits, maxModulusBits))
	return f
}

// A term is a factor times an id, or times a number of which only its bounds are known.
type term struct {
	id    id
	value *ir.Value // that number, if the kernel computes it
	// counter is set if the number is how many steps this counter of a loop has taken.
	counter *ir.Value
	factor  int64
	lo, hi  int64
}

// maxMagnitude keeps sums of terms far from overflow.
const maxMagnitude = 1 << 48

// maxModulusBits keeps a modulus below maxMagnitude.
const maxModulusBits = 47

// plus returns f + factor*other.
func (f form) plus(other form, factor int64) form {
	sum := form{f.constant + factor*other.constant, slices.Clone(f.terms), f.modulus}
	if other.modulus != 0 {
		sum = sum.wrapped(bits.TrailingZeros64(uint64(other.modulus)) + bits.TrailingZeros64(uint64(factor)))
	}
	for _, t := range other.terms {
		t.factor *= factor
		identified := t.id != id{} || t.value != nil || t.counter != nil
		same := func(own term) bool {
			return identified && own.id == t.id && own.value == t.value && own.counter == t.counter
		}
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

// greatest returns the most that a form can be, which must be exact.
func (f form) greatest() int64 {
	for _, t := range f.terms {
		f.constant += max(t.factor*t.lo, t.factor*t.hi)
	}
	return f.constant
}

// least returns the least that a form can be, which must be exact.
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
			if t.id != t.id.whole() {
				parts = append(parts, t.id)
			}
		}
	}
	if len(parts) == 0 {
		return
	}
	for _, f := range forms {
		split := form{constant: f.constant, modulus: f.modulus}
		for _, t := range f.terms {
			isPart := func(part id) bool { return t.id == part.whole() }
			i := slices.IndexFunc(parts, isPart)
			if i < 0 || t.lo < 0 {
				split = split.plus(form{terms: []term{t}}, 1)
				continue
			}
			divisor := cmp.Or(parts[i].divisor, parts[i].modulus)
			quotient, remainder := t.parts(divisor)
			quotient.factor = divisor
			split = split.plus(form{terms: []term{quotient, remainder}}, t.factor)
		}
		*f = split
	}
}
