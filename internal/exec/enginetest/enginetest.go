// Package enginetest holds the tests that every engine must pass. Each test writes a kernel in the IR's text form,
// runs it, and compares the result with one computed in Go.
package enginetest

import (
	"encoding/binary"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

// A Compiler makes a kernel in object form ready for the engine under test. It may change the function.
type Compiler func(f *ir.Function) (engine.Program, error)

// Run tests an engine against the contracts of packages ir and engine.
func Run(t *testing.T, compile Compiler) {
	t.Helper()
	for _, test := range slices.Concat(valueTests, flowTests, memoryTests, apartTests, controlTests) {
		t.Run(test.name, func(t *testing.T) { test.run(&suite{t, compile}) })
	}
}

type test struct {
	name string
	run  func(*suite)
}

type suite struct {
	*testing.T
	compile Compiler
}

// prologue starts most kernels. It sets own to the offset of the work-item's own 64-bit word in the buffer out.
const prologue = `
object @out global align 8 param 0 buffer
entry:
  id:i64 = globalid[0]
  lid:i64 = localid[0]
  own:i64 = mul id, 8
`

// line returns a grid of one dimension.
func line(global, local uint64) engine.Grid {
	return engine.Grid{Dimensions: 1, Global: [3]uint64{global, 1, 1}, Local: [3]uint64{local, 1, 1}}
}

// A launch is a compiled kernel with its memory. It also acts as the engine's host, and records the calls that it
// gets.
type launch struct {
	engine.Launch
	t       *suite
	program engine.Program

	mutex       sync.Mutex
	notices     []notice
	divergences []divergence
	stopped     map[engine.Item][]int // the lines at which each work-item was reported as stopped
	onNotify    func()
	onFind      func(address uint64) uint32
}

type notice struct {
	Topic string
	Item  engine.Item
	Args  []uint64
}

type divergence struct {
	Group uint64
	Lines []int // 0 for a work-item that has ended
}

// prepare compiles a function's body. Its first objects get the buffers, and the others the size that they declare.
func (t *suite) prepare(body string, grid engine.Grid, buffers ...[]uint64) *launch {
	t.Helper()
	f := irtest.Parse(t, "func test() {"+body+"\n}")[0]
	f.NoObject()
	l := &launch{t: t, stopped: map[engine.Item][]int{}}
	objects := make([]engine.Binding, len(f.Objects), len(f.Objects)+2) // with room for objects that Find adds
	l.Launch = engine.Launch{Grid: grid, Stop: &engine.Stop{}, Objects: objects}
	for i, o := range f.Objects {
		l.Objects[i].Fields[ir.FieldSize] = o.Size
	}
	for i, words := range buffers {
		l.Objects[i+1] = bind(words)
	}
	var err error
	if l.program, err = t.compile(f); err != nil {
		t.Fatal(err)
	}
	return l
}

func bind(words []uint64) engine.Binding {
	b := engine.Binding{Memory: unsafe.Pointer(&words[0])}
	b.Fields[ir.FieldAddress] = uint64(uintptr(b.Memory))
	b.Fields[ir.FieldSize] = uint64(binary.Size(words))
	return b
}

// runGroups runs some groups on a runner of their own. Any goroutine may call it.
func (l *launch) runGroups(first, end uint64) (complete bool) {
	runner, err := l.program.Start(&l.Launch, l)
	if err != nil {
		l.t.Error(err)
		return false
	}
	defer runner.Close()
	return runner.Run(first, end)
}

func (l *launch) run() {
	l.t.Helper()
	if !l.runGroups(0, l.Grid.GroupCount()) {
		l.t.Fatal("the launch stopped unasked")
	}
}

// compute runs the prologue and a body, and compares each work-item's word with what it should be.
func (t *suite) compute(body string, grid engine.Grid, want func(id uint64) uint64) *launch {
	t.Helper()
	out := make([]uint64, grid.Global[0])
	l := t.prepare(prologue+body, grid, out)
	l.run()
	t.equal(out, table(len(out), want))
	return l
}

func table(n int, element func(uint64) uint64) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = element(uint64(i))
	}
	return words
}

func (t *suite) equal(got, want any) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func (l *launch) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.notices = append(l.notices, notice{notify.Notice().Topic.Name(), item, append([]uint64(nil), args...)})
	if l.onNotify != nil {
		l.onNotify()
	}
}

func (l *launch) Find(address uint64) uint32 { return l.onFind(address) }

func (l *launch) Diverged(group uint64, barriers []*ir.Value) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	lines := make([]int, len(barriers))
	for i, barrier := range barriers {
		if barrier != nil {
			lines[i] = barrier.Pos.Line
		}
	}
	l.divergences = append(l.divergences, divergence{group, lines})
}

func (l *launch) Stopped(item engine.Item, at *ir.Pos) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	line := 0
	if at != nil {
		line = at.Line
	}
	l.stopped[item] = append(l.stopped[item], line)
}
