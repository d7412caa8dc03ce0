package workload

import "math"

// Strided is the set in which neighbouring work-items often access memory far apart.
const Strided Set = "strided"

var strided = []Workload{
	{"chunks", Strided, func(g generator) Launch {
		items := 1 << g.pick(8, 14)
		n := 128*items - 77
		return launch1D(items, 64, output[float32](n), g.floats(n), integer(n))
	}},
	{"upsample", Strided, func(g generator) Launch {
		n := g.pick(64, 1024)
		return launch2D(n, 16, output[uint32](4*n*n), g.words(n*n), integer(n))
	}},
	{"rotate_image", Strided, func(g generator) Launch {
		w, h := g.pick(150, 1500), g.pick(100, 1000)
		grid := []int{(w + 15) / 16 * 16, (h + 15) / 16 * 16}
		return Launch{grid, []int{16, 16}, []Arg{output[float32](w * h), g.floats(w * h), integer(w), integer(h)}, 1}
	}},
	{"dct", Strided, func(g generator) Launch {
		n := g.pick(64, 1024)
		return launch2D(n, 8, output[float32](n*n), g.floats(n*n), g.floats(64), integer(n))
	}},
	{"argmin", Strided, func(g generator) Launch {
		n := 1 << g.pick(15, 22)
		return launch1D(n/32, 256, output[int32](n/32/256), g.floats(n), local(1024), local(1024), integer(n))
	}},
	{"base64", Strided, func(g generator) Launch {
		n := 1 << g.pick(14, 21)
		return launch1D(n, 256, output[uint8](4*n), g.bytes(3*n), g.bytes(64))
	}},
	{"rank_sort", Strided, func(g generator) Launch {
		n := g.pick(256, 4096)
		return launch1D(n, 64, output[uint32](n), g.words(n), integer(n))
	}},
	{"lbm", Strided, func(g generator) Launch {
		n := g.pick(64, 512)
		return launch2D(n, 16, output[float32](9*n*n), g.floats(9*n*n), integer(n))
	}},
	{"thomas", Strided, func(g generator) Launch {
		systems := 1 << g.pick(8, 15)
		return launch1D(systems, 64, output[float64](32*systems), g.doubles(32*systems), integer(32))
	}},
	{"tree_walk", Strided, func(g generator) Launch {
		const nodes = 4095
		var tree []uint32
		for i := range uint32(nodes) {
			left := 2*i + 1
			if left >= nodes {
				left = math.MaxUint32
			}
			tree = append(tree, math.Float32bits(g.Float32()), g.Uint32N(8), left, 2*i+2)
		}
		n := 1 << g.pick(11, 17)
		return launch1D(n, 128, output[int32](n), buffer(tree), g.floats(8*n))
	}},
	{"local_merge", Strided, func(g generator) Launch {
		n := 1 << g.pick(10, 17)
		return launch1D(n, 128, output[uint32](n), g.words(n))
	}},
	{"haar", Strided, func(g generator) Launch {
		n := 1 << g.pick(14, 21)
		return launch1D(n, 256, output[float32](2*n), g.floats(2*n), integer(n))
	}},
}
