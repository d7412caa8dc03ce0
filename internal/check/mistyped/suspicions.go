package mistyped

import (
	"cmp"
	"math"
	"math/bits"

	"clinic/internal/compiler/ir"
)

// A suspicion is that some bytes are of a certain type.
type suspicion struct {
	kind ir.DataKind
	size uint8 // 0 for that of the declared type
	// weigh says what one element, which is not zero, shows. It is given the suspected type.
	weigh func(Number, uint64) evidence
}

// evidence is what one element shows about a suspicion.
type evidence uint8

const (
	against  evidence = iota // it is unlikely as the suspected type
	neutral                  // it is likely as either type
	ifVaried                 // it is unlikely as the declared type, except as a constant that fills the array
	strong                   // it is unlikely as the declared type
)

var (
	integerForFloat      = suspicion{ir.SignedData, 0, weighSmallInteger}
	roundFloatForInteger = suspicion{ir.FloatData, 0, weighRoundFloat}

	floatsForIntegers = suspicion{ir.FloatData, 0, weighFloat}
	intsForDoubles    = suspicion{ir.SignedData, 4, weighSmallInteger}
	longsForFloats    = suspicion{ir.SignedData, 8, weighSmallInteger}
	longsForInts      = suspicion{ir.SignedData, 8, weighLongForInts}
	doublesForFloats  = suspicion{ir.FloatData, 8, weighDoubleForFloats}
	doublesForInts    = suspicion{ir.FloatData, 8, weighFloat}

	// Unsigned integers often hold the bits of other types on purpose, so less is held against them.
	suspicionsOfBuffers = map[Number][]*suspicion{
		float32s: {&longsForFloats, &integerForFloat, &doublesForFloats},
		float64s: {&integerForFloat, &intsForDoubles},
		int32s:   {&floatsForIntegers, &longsForInts, &doublesForInts},
		int64s:   {&floatsForIntegers},
		uint32s:  {&roundFloatForInteger},
		uint64s:  {&roundFloatForInteger},
	}
)

// examine returns a mistake if no element is against the suspicion, and enough are for it: at least a given number, and
// a quarter of all. It gives up if none of the first few is.
func (s *suspicion) examine(declared Number, bytes []byte, least int) *Mistake {
	const patience = 64
	suspected := Number{s.kind, cmp.Or(s.size, declared.size)}
	bytes = bytes[:len(bytes)-len(bytes)%int(declared.size)]
	count := len(bytes) / int(suspected.size)
	var supporters, example int
	var previous uint64 // the last element that was not zero
	for i := range count {
		if supporters == 0 && i == patience {
			return nil
		}
		element := suspected.at(bytes, i)
		if element == 0 || declared.isSpecial(declared.at(bytes, i*int(suspected.size)/int(declared.size))) {
			continue
		}
		weight := s.weigh(suspected, element)
		if weight == against {
			return nil
		}
		if weight == strong || weight == ifVaried && previous != 0 && element != previous {
			if supporters == 0 {
				example = i
			}
			supporters++
		}
		previous = element
	}
	if supporters < max(least, count/4) {
		return nil
	}
	read := "other numbers"
	if suspected.size == declared.size {
		read = declared.format(declared.at(bytes, example))
	}
	return &Mistake{Type: suspected, Meant: suspected.format(suspected.at(bytes, example)), Read: read}
}

// isSpecial reports whether some bits are an infinity or the usual NaN. As integers, the halves of such a double are small.
func (n Number) isSpecial(element uint64) bool {
	const usualNaN = 0x7ff8 << 48
	return n == float64s && (math.IsInf(n.float(element), 0) || element<<1 == usualNaN<<1)
}

func isSmall(integer, limit int64) bool { return -limit < integer && integer < limit }

// isModerate reports whether a number has a magnitude that is usual in a program's input.
func isModerate(x float64) bool { return math.Abs(x) >= 1e-7 && math.Abs(x) <= 1e9 }

// isRound reports whether a moderate number is a small whole number, or has at most three digits.
func isRound(x float64) bool {
	x = math.Abs(x)
	if x < 1<<16 && x == math.Trunc(x) {
		return true
	}
	scale := math.Pow10(2 - int(math.Floor(math.Log10(x))))
	return float32(math.Round(x*scale)/scale) == float32(x)
}

// weighSmallInteger looks for integers that are denormals or NaNs as floating-point numbers. The limit for 32 bits
// leaves out the usual NaN. All ones are a common way to mark memory as unset.
func weighSmallInteger(n Number, element uint64) evidence {
	limit := int64(1 << 22)
	if n.size == 8 {
		limit = 1 << 40
	}
	switch integer := n.signed(element); {
	case !isSmall(integer, limit):
		return against
	case integer == -1:
		return neutral
	}
	return strong
}

// weighLongForInts looks for 64-bit integers. Zeros and ones in turn are too ordinary to count.
func weighLongForInts(n Number, element uint64) evidence {
	switch integer := n.signed(element); {
	case !isSmall(integer, 1<<31):
		return against
	case isSmall(integer, 2):
		return neutral
	}
	return strong
}

// weighFloat looks for floating-point numbers in place of integers. The bits of 2.0 are a power of two, and so are
// likely as an integer. Some other constants, such as 1000000000, are moderate as a float too.
func weighFloat(n Number, element uint64) evidence {
	switch x := n.float(element); {
	case !isModerate(x):
		return against
	case bits.OnesCount64(element) == 1 || x == -2:
		return neutral
	case isRound(x):
		return strong
	}
	return ifVaried
}

// weighRoundFloat is weighFloat for where one number has to decide, or where any bits are to be expected.
func weighRoundFloat(n Number, element uint64) evidence {
	weight := weighFloat(n, element)
	if weight == ifVaried {
		return against
	}
	return weight
}

// weighDoubleForFloats looks for doubles in place of floats. The upper half of a moderate double is an ordinary float,
// so the lower half decides. It is zero for a round number, and otherwise mostly huge or tiny as a float.
func weighDoubleForFloats(n Number, element uint64) evidence {
	x := n.float(element)
	lower, upper := math.Abs(float32s.float(element)), float32s.float(element>>32)
	switch {
	case !isModerate(x):
		return against
	case lower == 0 && isRound(x) && upper != math.Trunc(upper):
		return strong
	case lower != 0 && (lower < 1e-15 || lower > 1e15):
		return ifVaried
	}
	return neutral
}
