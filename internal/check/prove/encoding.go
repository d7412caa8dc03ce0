package prove

import (
	"encoding/binary"
	"math"
)

// Facts can be kept from one run of a program to the next. Their encoding has no version, and says nothing about the
// kernel. So it may be decoded only by the same build of clinic, for a kernel with the same ir.Function.Digest.

// Append appends the encoding of the facts.
func (f *Facts) Append(data []byte) []byte {
	e := encoder(data)
	e.add(math.Float64bits(f.Work), asNumber(f.Rehearsable), asNumber(f.RehearsesRaces))
	e.add(uint64(len(f.outcomes)), uint64(len(f.orders)), uint64(len(f.pitches)), uint64(len(f.Extents)))
	for _, possible := range f.outcomes {
		e.add(uint64(possible))
	}
	e.add(f.orders...)
	for _, p := range f.pitches {
		e.add(asNumber(p.known), uint64(p.operand), uint64(p.value))
	}
	e.add(f.Extents...)
	return e
}

// DecodeFacts undoes Facts.Append. It also returns the data that follows.
func DecodeFacts(data []byte) (f *Facts, rest []byte) {
	next := func() uint64 {
		n, size := binary.Uvarint(data)
		data = data[size:]
		return n
	}
	f = &Facts{}
	f.Work = math.Float64frombits(next())
	f.Rehearsable = next() != 0
	f.RehearsesRaces = next() != 0
	f.outcomes = make([]outcomes, next())
	f.orders = make([]uint64, next())
	f.pitches = make([]pitch, next())
	f.Extents = make([]uint64, next())
	for i := range f.outcomes {
		f.outcomes[i] = outcomes(next())
	}
	for i := range f.orders {
		f.orders[i] = next()
	}
	for i := range f.pitches {
		f.pitches[i] = pitch{known: next() != 0, operand: int(next()), value: int64(next())}
	}
	for i := range f.Extents {
		f.Extents[i] = next()
	}
	return f, data
}

// Append appends a text that is equal for two ranges of one kernel only if they are.
func (r *Range) Append(data []byte) []byte {
	e := encoder(data)
	for _, b := range r.bounds {
		e.add(uint64(b.lo), uint64(b.hi), uint64(b.zeros))
	}
	return append(e, r.common...)
}

type encoder []byte

func (e *encoder) add(numbers ...uint64) {
	for _, n := range numbers {
		*e = binary.AppendUvarint(*e, n)
	}
}

func asNumber(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
