package workload

import "slices"

// Irregular is the set whose kernels write in place, or at indices that are hard or impossible to prove distinct.
const Irregular Set = "irregular"

var irregular = []Workload{
	{"grid_stride", Irregular, func(g generator) Launch {
		n := 1 << g.pick(16, 22)
		return launch1D(n/64, 256, g.floats(n), g.floats(n), integer(n))
	}},
	{"insertion_sort", Irregular, func(g generator) Launch {
		n := 1 << g.pick(8, 15)
		return launch1D(n, 64, output[uint32](16*n), g.words(16*n), integer(16))
	}},
	{"merge_pass", Irregular, func(g generator) Launch {
		n := 1 << g.pick(9, 15)
		keys := uniform[uint32](g, 32*n, 0, 1<<32)
		for run := range slices.Chunk(keys, 16) {
			slices.Sort(run)
		}
		return launch1D(n, 64, output[uint32](32*n), buffer(keys), integer(16))
	}},
	{"bitonic_step", Irregular, func(g generator) Launch {
		n := 1 << g.pick(14, 22)
		return launch1D(n, 256, g.words(n), integer(64), integer(1024))
	}},
	{"bit_reverse", Irregular, func(g generator) Launch {
		bits := g.pick(12, 19)
		return launch1D(1<<bits, 256, output[float32](2<<bits), g.floats(2<<bits), integer(bits))
	}},
	{"red_black", Irregular, func(g generator) Launch {
		n := g.pick(128, 2048)
		return launch2D(n, 16, g.floats(n*n), integer(n), integer(1))
	}},
	{"floyd", Irregular, func(g generator) Launch {
		n := g.pick(128, 2048)
		return launch2D(n, 16, random[int32](g, n*n, 0, 1000), integer(n), integer(5))
	}},
	{"compact", Irregular, func(g generator) Launch {
		n := 1 << g.pick(14, 22)
		numbers := uniform[uint32](g, n, 0, 1<<32)
		places := make([]int32, n)
		var kept int32
		for i, number := range numbers {
			places[i] = kept
			kept += int32(number & 1)
		}
		return launch1D(n, 256, output[uint32](int(kept)), buffer(numbers), buffer(places))
	}},
	{"expand_runs", Irregular, func(g generator) Launch {
		starts := g.segments(1 << g.pick(11, 17))
		return launch1D(len(starts)-1, 128, output[int32](int(starts[len(starts)-1])), buffer(starts))
	}},
	{"scale_rows", Irregular, func(g generator) Launch {
		starts := g.segments(1 << g.pick(11, 17))
		return launch1D(len(starts)-1, 128, g.floats(int(starts[len(starts)-1])), buffer(starts))
	}},
	{"scatter_add", Irregular, func(g generator) Launch {
		n := 1 << g.pick(14, 20)
		return launch1D(n, 256, g.floats(n), g.floats(n), g.permutation(n))
	}},
	{"radix_scatter", Irregular, func(g generator) Launch {
		const run = 256
		items := 1 << g.pick(6, 13)
		keys := uniform[uint32](g, items*run, 0, 1<<32)
		places := make([]int32, 16*items+1)
		for i, key := range keys {
			places[int(key&15)*items+i/run+1]++
		}
		for i := range 16 * items {
			places[i+1] += places[i]
		}
		return launch1D(items, 64, output[uint32](items*run), buffer(keys), buffer(places), integer(run))
	}},
	{"table_lookup", Irregular, func(g generator) Launch {
		n := 1 << g.pick(15, 22)
		return launch1D(n, 256, output[uint8](n), g.bytes(n), g.bytes(256))
	}},
	{"append", Irregular, func(g generator) Launch {
		n := 1 << g.pick(14, 21)
		return launch1D(n, 256, buffer([]uint32{0}), g.words(n), buffer(make([]uint32, n)))
	}},
	{"hash_insert", Irregular, func(g generator) Launch {
		n := 1 << g.pick(12, 19)
		return launch1D(n, 256, buffer([]uint32{0}), g.words(n),
			buffer(make([]uint32, 2*n)), buffer(make([]uint32, 2*n)), integer(2*n-1))
	}},
	{"last_block", Irregular, func(g generator) Launch {
		n := 1 << g.pick(14, 20)
		return launch1D(n, 256, output[uint32](1), g.words(n), buffer(make([]uint32, n/256)), buffer([]uint32{0}))
	}},
}

// segments lays out runs of 4 to 27 elements end to end. It returns where each starts, and where the last ends.
func (g generator) segments(runs int) []int32 {
	starts := make([]int32, runs+1)
	for run := range runs {
		starts[run+1] = starts[run] + 4 + g.Int32N(24)
	}
	return starts
}

// permutation returns a buffer with the numbers below n in random order.
func (g generator) permutation(n int) Arg {
	to := make([]int32, n)
	for i := range to {
		j := g.IntN(i + 1)
		to[i] = to[j]
		to[j] = int32(i)
	}
	return buffer(to)
}
