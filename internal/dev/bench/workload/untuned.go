package workload

// Untuned is the set that was written last, to show how the compiler does on kernels that it was not tuned for.
const Untuned Set = "untuned"

var untuned = []Workload{
	{"median", Untuned, func(g generator) Launch {
		n := g.pick(48, 1024)
		return launch2D(n, 16, output[uint8](n*n), g.bytes(n*n), integer(n), integer(n))
	}},
	{"resize", Untuned, func(g generator) Launch {
		to, from := g.pick(48, 768), g.pick(64, 1024)
		return launch2D(to, 16, output[float32](to*to), g.floats(from*from), integer(from), integer(from))
	}},
	{"yuv", Untuned, func(g generator) Launch {
		n := g.pick(64, 1536)
		return launch2D(n, 16, output[uint8](3*n*n), g.bytes(n*n*3/2), integer(n), integer(n))
	}},
	{"max_pool", Untuned, func(g generator) Launch {
		n, channels := g.pick(16, 112), g.pick(4, 64)
		args := []Arg{
			output[float32](channels * n * n), g.floats(channels * 4 * n * n), integer(2 * n), integer(3), integer(2),
		}
		return Launch{[]int{n, n, channels}, []int{16, 4, 1}, args, 1}
	}},
	{"fir", Untuned, func(g generator) Launch {
		const taps = 33
		n := 1 << g.pick(10, 18)
		return launch1D(n, 128, output[float32](2*n), g.floats(2*(n+taps)), g.floats(2*taps), integer(taps))
	}},
	{"runge_kutta", Untuned, func(g generator) Launch {
		n := 1 << g.pick(7, 13)
		return launch1D(n, 64, output[float64](3*n), g.doubles(3*n), value(0.005), integer(g.pick(20, 200)))
	}},
	{"pagerank", Untuned, func(g generator) Launch {
		n := 1 << g.pick(9, 16)
		starts, edges := g.graph(n)
		return launch1D(n, 128, output[float32](n), starts, edges, g.floats(n), random[int32](g, n, 1, 30), integer(n))
	}},
	{"bfs_level", Untuned, func(g generator) Launch {
		n := 1 << g.pick(9, 17)
		starts, edges := g.graph(n)
		return launch1D(n, 128, output[int32](n), starts, edges, random[int32](g, n, 0, 12), integer(5))
	}},
	{"crc", Untuned, func(g generator) Launch {
		const length = 200
		n := 1 << g.pick(7, 14)
		return launch1D(n, 64, output[uint32](n), g.bytes(n*length), g.words(256), integer(length))
	}},
	{"find_text", Untuned, func(g generator) Launch {
		const length = 8
		n := 1 << g.pick(12, 21)
		text, pattern := random[uint8](g, n, 'a', 'e'), random[uint8](g, length, 'a', 'e')
		return launch1D(n, 256, output[uint8](n), text, pattern, integer(n), integer(length))
	}},
	{"softmax", Untuned, func(g generator) Launch {
		const columns = 1000
		rows := g.pick(4, 1024)
		return launch1D(64*rows, 64, output[float32](rows*columns), g.floats(rows*columns), integer(columns))
	}},
	{"unpack_bits", Untuned, func(g generator) Launch {
		const bits = 11
		n := 1 << g.pick(12, 21)
		return launch1D(n, 256, output[uint32](n), g.words(n*bits/32+1), integer(bits), integer(1000))
	}},
}

// graph returns where each node's edges start, and the nodes at their other ends.
func (g generator) graph(nodes int) (starts, edges Arg) {
	segments := g.segments(nodes)
	return buffer(segments), random[int32](g, int(segments[nodes]), 0, float64(nodes))
}
