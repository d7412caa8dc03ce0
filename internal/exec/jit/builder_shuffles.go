package jit

import (
	"slices"

	"clinic/internal/compiler/llvm"
)

// interleave transposes n vectors, where n is a power of two: from x0 x1 x2 x3 and y0 y1 y2 y3, it makes
// x0 y0 x1 y1 and x2 y2 x3 y3. That takes log n steps of n shuffles. If the elements of all vectors are numbered
// in a row, each step rotates the bits of every element's number by one.
func (b *builder) interleave(vectors []llvm.Value) []llvm.Value {
	half := len(vectors) / 2
	lanes := vectors[0].Type().Lanes()
	for n := half; n > 0; n /= 2 {
		var next []llvm.Value
		for i, x := range vectors[:half] {
			for _, first := range []int{0, lanes / 2} {
				alternate := func(lane int) int { return first + lane/2 + lane%2*lanes }
				next = append(next, b.permute(x, vectors[half+i], alternate))
			}
		}
		vectors = next
	}
	return vectors
}

// deinterleave undoes interleave.
func (b *builder) deinterleave(vectors []llvm.Value) []llvm.Value {
	for n := len(vectors) / 2; n > 0; n /= 2 {
		var next []llvm.Value
		for parity := range 2 {
			for pair := range slices.Chunk(vectors, 2) {
				next = append(next, b.permute(pair[0], pair[1], func(lane int) int { return 2*lane + parity }))
			}
		}
		vectors = next
	}
	return vectors
}

// permute returns a vector as long as x, each lane of which is picked from the elements of x followed by those of y.
func (b *builder) permute(x, y llvm.Value, pick func(lane int) int) llvm.Value {
	return b.Shuffle(x, y, tabulate(x.Type().Lanes(), pick))
}

// tabulate returns f(0), f(1) and so on, up to f(n-1).
func tabulate(n int, f func(int) int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// slice returns some consecutive lanes of x.
func (b *builder) slice(x llvm.Value, first, lanes int) llvm.Value {
	return b.Shuffle(x, llvm.ConstPoison(x.Type()), tabulate(lanes, func(lane int) int { return first + lane }))
}

// concatenate joins vectors of one length, whose number is a power of two.
func (b *builder) concatenate(parts []llvm.Value) llvm.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	x, y := b.concatenate(parts[:len(parts)/2]), b.concatenate(parts[len(parts)/2:])
	return b.Shuffle(x, y, tabulate(2*x.Type().Lanes(), func(lane int) int { return lane }))
}

// blend returns into with each lane replaced by the element of from that picks gives for it, unless that is -1.
// If into is null, the lanes that are not replaced are undefined.
func (b *builder) blend(into, from llvm.Value, picks []int) llvm.Value {
	if slices.Max(picks) < 0 {
		return into
	}
	// The two operands of a shuffle must be equally long. If they are not, the picked elements move first.
	moveFirst := into.IsNil() || into.Type() != from.Type()
	if moveFirst {
		from = b.Shuffle(from, llvm.ConstPoison(from.Type()), picks)
	}
	if into.IsNil() {
		return from
	}
	return b.permute(into, from, func(lane int) int {
		switch {
		case picks[lane] < 0:
			return lane
		case moveFirst:
			return len(picks) + lane
		}
		return len(picks) + picks[lane]
	})
}
