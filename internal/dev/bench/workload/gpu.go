package workload

import (
	"encoding/json"
	"fmt"
	"os"
)

// A Case is a launch that is timed on a real GPU, either to calibrate the profiler's model of that GPU or to score it.
type Case struct {
	Name, Source, Kernel string
	launch               func(generator) Launch
}

// Launch returns the launch, whose inputs are the same every time.
func (c Case) Launch() Launch { return c.launch(newGenerator(Huge)) }

// A pair is two cases that do the same work, of which the slow one makes one classic mistake. Their names end in these.
const (
	Slow = "/slow"
	Fast = "/fast"
)

// Cases gives the sets of cases by name. Only "micro" may be used to calibrate the model, so that the others can score
// it.
var Cases = map[string]func() []Case{"micro": microbenchmarks, "core": coreCases, "pairs": pairCases}

func coreCases() (cases []Case) {
	for _, w := range All {
		if w.Set == Core {
			cases = append(cases, Case{w.Name, w.Source(), w.Name, w.launch})
		}
	}
	return cases
}

func pairCases() (cases []Case) {
	for _, p := range pairs {
		for i, side := range []string{Slow, Fast} {
			either := func(slow, fast int) int { return []int{slow, fast}[i] }
			launch := func(g generator) Launch { return p.launch(g, either) }
			cases = append(cases, Case{p.name + side, read("pairs/" + p.name), side[1:], launch})
		}
	}
	return cases
}

// A chooser returns its first argument for the slow variant of a pair, and its second for the fast one.
type chooser func(slow, fast int) int

const million = 1 << 20

// pairs lists the pairs. Each has a file under pairs/, with the kernels slow and fast.
var pairs = []struct {
	name   string
	launch func(generator, chooser) Launch
}{
	{"columns", tiles},
	{"padding", tiles},
	{"layout", func(g generator, _ chooser) Launch {
		return launch1D(8*million, 256, output[float32](8*million), g.floats(64*million), integer(8*million))
	}},
	{"chunks", func(g generator, _ chooser) Launch {
		return launch1D(million, 256, output[float32](32*million), g.floats(32*million), integer(32))
	}},
	{"maximum", func(g generator, _ chooser) Launch {
		return launch1D(32*million, 512, output[float32](32*million/512), g.floats(32*million))
	}},
	{"counting", func(g generator, _ chooser) Launch {
		return launch1D(2*million, 256, buffer(make([]uint32, 64)), g.words(32*million))
	}},
	{"branches", recurrence},
	{"literals", recurrence},
	{"groups", func(g generator, either chooser) Launch {
		return launch1D(32*million, either(8, 256), output[float32](32*million), g.floats(32*million))
	}},
	{"bytes", func(g generator, either chooser) Launch {
		return launch1D(either(128*million, 8*million), 256, output[uint8](128*million), g.words(32*million))
	}},
	{"remainder", func(generator, chooser) Launch {
		return launch1D(8*million, 256, output[uint32](8*million), integer(million), integer(200))
	}},
	{"rows", func(g generator, _ chooser) Launch {
		return launch1D(million/4, 128, output[float32](million/4), g.floats(64*million), g.floats(256), integer(256))
	}},
	{"room", func(g generator, either chooser) Launch {
		return launch1D(32*million, 128, output[float32](32*million), g.floats(32*million), local(either(40<<10, 512)))
	}},
	{"order", func(g generator, either chooser) Launch {
		from := make([]int32, 32*million)
		for i := range from {
			from[i] = int32(either(g.IntN(len(from)), i))
		}
		return launch1D(len(from), 256, output[float32](len(from)), g.floats(len(from)), buffer(from))
	}},
}

func tiles(g generator, _ chooser) Launch {
	const n = 6144
	return launch2D(n, 32, output[float32](n*n), g.floats(n*n), integer(n))
}

func recurrence(g generator, _ chooser) Launch {
	return launch1D(8*million, 256, output[float32](8*million), g.floats(8*million), integer(300))
}

// Times holds the times that a real device took for a set of cases.
type Times struct {
	Device  string             `json:"device"`
	Set     string             `json:"set"`
	Seconds map[string]float64 `json:"seconds"` // of one launch, by case
}

// ReadTimes reads what gputime has written.
func ReadTimes(path string) (times Times, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return times, err
	}
	if err := json.Unmarshal(text, &times); err != nil {
		return times, fmt.Errorf("%s: %w", path, err)
	}
	return times, nil
}
