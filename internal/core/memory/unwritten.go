package memory

import (
	"bytes"
	"iter"
	"slices"
)

// MarkUnwritten records that the contents of some bytes are undefined again.
func (a *Allocation) MarkUnwritten(r Range) {
	if r.Start >= r.End {
		return
	}
	if a.shadow != nil || len(a.islands) >= maxIslands {
		clear(a.Shadow()[r.Start:r.End])
		a.prefix = min(a.prefix, r.Start)
		return
	}
	if r.Start < a.prefix {
		a.islands = slices.Insert(a.islands, 0, Range{r.Start, a.prefix})
		a.prefix = r.Start
	}
	var kept []Range
	for _, island := range a.islands {
		for _, side := range []Range{{End: r.Start}, {r.End, a.Size()}} {
			if rest := island.Within(side); rest.Size() > 0 {
				kept = append(kept, rest)
			}
		}
	}
	a.islands = kept
}

// Unwritten yields, in order, the runs of bytes within a part of which no bit has been written.
func (a *Allocation) Unwritten(part Range) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for rest := part.Within(Range{a.prefix, a.Size()}); rest.Size() > 0; {
			run := a.firstUnwritten(rest)
			if run.Size() == 0 || !yield(run) {
				return
			}
			rest.Start = run.End
		}
	}
}

// firstUnwritten returns the first run that Unwritten yields for a part after the prefix, or an empty range.
func (a *Allocation) firstUnwritten(part Range) Range {
	if a.shadow != nil {
		shadow := a.shadow.bytes[:part.End]
		skipped := bytes.IndexByte(shadow[part.Start:], 0)
		if skipped < 0 {
			return Range{}
		}
		start := part.Start + uint64(skipped)
		return Range{start, start + leadingZeros(shadow[start:])}
	}
	next := a.islands[a.firstIslandUpTo(part.Start+1):]
	gap := Range{part.Start, a.Size()}
	if len(next) > 0 && next[0].Start <= gap.Start {
		gap.Start = next[0].End
		next = next[1:]
	}
	if len(next) > 0 {
		gap.End = next[0].Start
	}
	return gap.Within(part)
}

var zeroBlock [256]byte

// leadingZeros counts the bytes at the start that are 0.
func leadingZeros(shadow []byte) uint64 {
	rest := shadow
	for bytes.HasPrefix(rest, zeroBlock[:]) {
		rest = rest[len(zeroBlock):]
	}
	return uint64(len(shadow) - len(bytes.TrimLeft(rest, "\x00")))
}
