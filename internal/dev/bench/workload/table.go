package workload

import "slices"

// All lists the workloads, set by set.
var All = slices.Concat(regular, irregular, strided, untuned)

var regular = []Workload{
	{"saxpy", Core, func(g generator) Launch {
		n := 1 << g.pick(17, 23, 27)
		return launch1D(n, 256, output[float32](n), g.floats(n), g.floats(n), value[float32](2.5), integer(n))
	}},
	{"matmul", Core, matmul},
	{"matmul_tiled", Core, matmul},
	{"reduce", Core, func(g generator) Launch {
		n := 1 << g.pick(14, 22, 27)
		return launch1D(n, 256, output[float32](n/256), g.floats(n), local(256*4))
	}},
	{"scan", Core, func(g generator) Launch {
		n := 1 << g.pick(14, 21, 27)
		return launch1D(n/2, 128, output[uint32](n), random[uint32](g, n, 0, 100), local(256*4))
	}},
	{"radix_sort", Core, func(g generator) Launch {
		n := 1 << g.pick(11, 18, 25)
		return launch1D(n, 128, output[uint32](n), g.words(n))
	}},
	{"convolve", Core, func(g generator) Launch {
		n := g.pick(64, 1024, 8192)
		return launch2D(n, 16, output[float32](n*n), g.floats(n*n), g.floats(25), integer(n), integer(n))
	}},
	{"transpose", Core, func(g generator) Launch {
		n := g.pick(192, 2048, 12288)
		return launch2D(n, 16, output[float32](n*n), g.floats(n*n), integer(n))
	}},
	{"histogram", Core, func(g generator) Launch {
		n := 1 << g.pick(17, 23, 29)
		return launch1D(n/64, 256, buffer(make([]uint32, 256)), g.bytes(n), integer(n))
	}},
	{"nbody", Core, func(g generator) Launch {
		n := g.pick(256, 4096, 65536)
		return launch1D(n, 64, output[float32](4*n), g.floats(4*n), integer(n))
	}},
	{"mandelbrot", Core, func(g generator) Launch {
		n := g.pick(48, 768, 6144)
		return launch2D(n, 16, output[int32](n*n), integer(n), value(3/float32(n)), integer(200))
	}},
	{"black_scholes", Core, func(g generator) Launch {
		n := 1 << g.pick(14, 20, 26)
		spot := random[float32](g, n, 5, 30)
		strike := random[float32](g, n, 1, 100)
		years := random[float32](g, n, 0.25, 10)
		return launch1D(n, 128, output[float32](2*n), spot, strike, years, value[float32](0.02), value[float32](0.3))
	}},
	{"spmv", Core, func(g generator) Launch {
		rows := 1 << g.pick(12, 18, 22)
		starts := g.segments(rows)
		entries := int(starts[rows])
		columns := random[int32](g, entries, 0, float64(rows))
		return launch1D(rows, 128, output[float32](rows), buffer(starts), columns, g.floats(entries), g.floats(rows))
	}},
	{"block_hash", Core, func(g generator) Launch {
		n := 1 << g.pick(9, 17, 23)
		return launch1D(n, 64, output[uint32](n), g.words(16*n))
	}},
	{"staged_copy", Core, func(g generator) Launch {
		n := 1 << g.pick(16, 22, 24)
		return launch1D(n, 4, output[uint8](4*n), g.bytes(4*n), local(4096))
	}},
	{"many_launches", Core, func(g generator) Launch {
		launch := launch1D(64, 64, buffer(make([]int32, 64)))
		launch.Times = g.pick(500, 2000)
		return launch
	}},
	{"daxpy", Further, func(g generator) Launch {
		n := 1<<g.pick(15, 22) - 5
		return launch1D(n+5, 256, output[float64](n), g.doubles(n), value[float64](2), integer(n))
	}},
	{"gemv", Further, func(g generator) Launch {
		n := g.pick(128, 2048)
		return launch1D(n, 64, output[float64](n), g.doubles(n*n), g.doubles(n), integer(n))
	}},
	{"sobel", Further, func(g generator) Launch {
		n := g.pick(128, 2048)
		return launch2D(n, 16, output[uint8](n*n), g.bytes(n*n), integer(n), integer(n))
	}},
	{"grey", Further, func(g generator) Launch {
		n := 1 << g.pick(15, 23)
		return launch1D(n, 256, output[uint8](n), g.bytes(3*n))
	}},
	{"stencil", Further, func(g generator) Launch {
		n := g.pick(32, 160)
		args := []Arg{output[float32](n * n * n), g.floats(n * n * n), integer(n)}
		return Launch{[]int{n, n, n}, []int{8, 8, 4}, args, 1}
	}},
	{"search", Further, func(g generator) Launch {
		n := 1 << g.pick(12, 19)
		sorted := uniform[uint32](g, 1<<16, 0, 1<<32)
		slices.Sort(sorted)
		return launch1D(n, 128, output[int32](n), buffer(sorted), g.words(n), integer(len(sorted)))
	}},
	{"bitonic", Further, func(g generator) Launch {
		n := 1 << g.pick(11, 18)
		return launch1D(n, 256, output[uint32](n), g.words(n))
	}},
	{"kmeans", Further, func(g generator) Launch {
		n := 1 << g.pick(9, 16)
		return launch1D(n, 64, output[int32](n), g.wholeFloats(n*8), g.wholeFloats(16*8), integer(16), integer(8))
	}},
	{"life", Further, func(g generator) Launch {
		n := g.pick(64, 1024)
		return launch1D(n*n, 256, output[uint8](n*n), random[uint8](g, n*n, 0, 2), integer(n))
	}},
	{"butterfly", Further, func(g generator) Launch {
		n := 1 << g.pick(13, 20)
		return launch1D(n, 128, output[float32](4*n), g.floats(4*n), integer(256))
	}},
	{"monte_carlo", Further, func(g generator) Launch {
		n := 1 << g.pick(8, 14)
		return launch1D(n, 64, output[uint32](n), integer(g.pick(100, 1000)))
	}},
	{"edit_distance", Further, func(g generator) Launch {
		n := 1 << g.pick(8, 16)
		return launch1D(n, 64, output[int32](n), random[uint8](g, 16*n, 0, 4), random[uint8](g, 16, 0, 4))
	}},
	{"blur_tiled", Further, func(g generator) Launch {
		n := g.pick(64, 1024)
		return launch2D(n, 8, output[float32](n*n), g.floats(n*n), integer(n))
	}},
	{"permute", Further, func(g generator) Launch {
		n := 1 << g.pick(14, 20)
		return launch1D(n, 256, output[float32](n), g.floats(n), g.permutation(n))
	}},
	{"count_words", Further, func(g generator) Launch {
		n := 1 << g.pick(15, 22)
		return launch1D(n, 256, buffer([]uint32{0}), random[uint8](g, n, ' '-4, ' '+4), integer(n))
	}},
	{"particles", Further, func(g generator) Launch {
		n := 1 << g.pick(12, 19)
		return launch1D(n, 128, output[float32](8*n), random[float32](g, 8*n, 1, 2), value[float32](0.1))
	}},
}

func matmul(g generator) Launch {
	n := g.pick(64, 384, 2048)
	return launch2D(n, 16, output[float32](n*n), g.floats(n*n), g.floats(n*n), integer(n))
}
