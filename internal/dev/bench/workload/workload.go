// Package workload holds the kernels that clinic is measured on, with the grid and the arguments of each. None of them
// has a bug. The package only describes launches, so the same ones can run on any platform, or in the profiler's model.
//
// All lists the benchmark's workloads, whose sources are in kernels/. Cases lists the launches that are timed on real
// GPUs to calibrate and score the model, which adds the sources in micro/ and pairs/. Inputs come from a random
// generator with a fixed seed, so they are the same in every run.
package workload

import (
	"embed"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
)

//go:embed kernels micro pairs
var kernels embed.FS

// A Workload is a kernel, which has the same name as its file, and a way to launch it.
type Workload struct {
	Name   string
	Set    Set
	launch func(generator) Launch
}

// A Set is a group of workloads that has a mean of its own in the benchmark's table.
type Set string

// The sets.
const (
	Core    Set = "core"
	Further Set = "further"
)

// A Size selects how much work a launch does.
type Size string

// The sizes. Small suits interpreters, and Huge, which only the core set has, suits GPUs.
const (
	Small Size = "small"
	Full  Size = "full"
	Huge  Size = "huge"
)

// A Launch is a grid and arguments, the first of which is the buffer that holds the result.
type Launch struct {
	Global, Local []int
	Args          []Arg
	Times         int // how often one run enqueues it
}

// An Arg is a kernel argument.
type Arg struct {
	Kind  Kind
	Size  int    // in bytes
	Data  []byte // nil for local memory, and for a buffer that starts uninitialised
	Float int    // for floating-point data, the size of one number in bytes; otherwise 0
}

// A Kind says how an argument is passed.
type Kind int

// The kinds.
const (
	Value Kind = iota
	Buffer
	Local
)

// Named returns the workload with a name.
func Named(name string) (Workload, bool) {
	i := slices.IndexFunc(All, func(w Workload) bool { return w.Name == name })
	if i < 0 {
		return Workload{}, false
	}
	return All[i], true
}

// Source returns the program.
func (w Workload) Source() string { return read("kernels/" + w.Name) }

func read(name string) string {
	text, err := kernels.ReadFile(name + ".cl")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Launch returns the launch, whose inputs are the same every time.
func (w Workload) Launch(size Size) Launch { return w.launch(newGenerator(size)) }

// Grid returns the launch's index space.
func (l *Launch) Grid() engine.Grid {
	grid := engine.Grid{Dimensions: len(l.Global), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	for d := range l.Global {
		grid.Global[d] = uint64(l.Global[d])
		grid.Local[d] = uint64(l.Local[d])
	}
	return grid
}

// A generator makes the inputs of a launch of one size.
type generator struct {
	*rand.Rand
	size Size
}

func newGenerator(size Size) generator { return generator{rand.New(rand.NewPCG(1, 1)), size} }

// pick returns the choice for the generator's size, given those for Small, Full and Huge. If there are fewer choices,
// the last one serves for the larger sizes too.
func (g generator) pick(choices ...int) int {
	return choices[min(slices.Index([]Size{Small, Full, Huge}, g.size), len(choices)-1)]
}

type number interface {
	uint8 | int32 | uint32 | uint64 | float32 | float64
}

// uniform returns n numbers from low up to high, rounded down if T is an integer type.
func uniform[T number](g generator, n int, low, high float64) []T {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = T(low + (high-low)*g.Float64())
	}
	return numbers
}

func random[T number](g generator, n int, low, high float64) Arg {
	return buffer(uniform[T](g, n, low, high))
}

func (g generator) floats(n int) Arg  { return random[float32](g, n, 0, 1) }
func (g generator) doubles(n int) Arg { return random[float64](g, n, 0, 1) }
func (g generator) bytes(n int) Arg   { return random[uint8](g, n, 0, 1<<8) }
func (g generator) words(n int) Arg   { return random[uint32](g, n, 0, 1<<32) }

// wholeFloats returns numbers whose sums and products are exact, and so the same on every platform.
func (g generator) wholeFloats(n int) Arg {
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(g.IntN(64))
	}
	return buffer(numbers)
}

// output returns an uninitialised buffer of n elements.
func output[T number](n int) Arg {
	var element T
	size := binary.Size(element)
	arg := Arg{Kind: Buffer, Size: n * size}
	switch any(element).(type) {
	case float32, float64:
		arg.Float = size
	}
	return arg
}

// buffer returns a buffer that holds the numbers. It shares their memory, as a copy would add to the peak memory that
// the benchmark reports.
func buffer[T number](numbers []T) Arg {
	arg := output[T](len(numbers))
	arg.Data = unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), arg.Size)
	return arg
}

func value[T number](x T) Arg {
	arg := buffer([]T{x})
	arg.Kind = Value
	return arg
}

func integer(n int) Arg  { return value(int32(n)) }
func local(size int) Arg { return Arg{Kind: Local, Size: size} }

// launch1D returns a launch in one dimension.
func launch1D(global, local int, args ...Arg) Launch {
	return Launch{[]int{global}, []int{local}, args, 1}
}

// launch2D returns a launch in two dimensions, with the same sizes in both.
func launch2D(global, local int, args ...Arg) Launch {
	return Launch{[]int{global, global}, []int{local, local}, args, 1}
}
