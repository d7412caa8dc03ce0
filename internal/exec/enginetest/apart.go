package enginetest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/sys/pages"
)

// apartTests test accesses whose lanes lie far apart in memory. The JIT has several methods for those.
var apartTests = []test{
	{"Walks", testWalks},
	{"WalkWraps", testWalkWraps},
	{"Lookups", testLookups},
	{"RowsByFirstID", testRowsByFirstID},
	{"ReadsAgain", testReadsAgain},
	{"PrivateTables", testPrivateTables},
}

// guarded returns random bytes that end just before an inaccessible page, so that an overrun faults.
func (t *suite) guarded(size int) []byte {
	page := os.Getpagesize()
	end := (size/page + 1) * page
	mapped, err := pages.Reserve(end + page)
	if err == nil {
		t.Cleanup(func() { pages.Unmap(mapped) })
		err = pages.Protect(mapped[:end], pages.ReadWrite)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(mapped[:end]) // it never fails
	return mapped[end-size : end]
}

// runOn binds the kernel's first objects to the buffers, and runs the launch.
func (l *launch) runOn(buffers ...[]byte) {
	l.t.Helper()
	for i, bytes := range buffers {
		l.Objects[i+1] = engine.Binding{Memory: unsafe.Pointer(&bytes[0])}
		l.Objects[i+1].Fields[ir.FieldSize] = uint64(len(bytes))
	}
	l.run()
}

// load returns a little-endian number, or zero if it lies outside the bytes. store does nothing in that case.
func load(bytes []byte, offset, size int) uint64 {
	x, _ := ir.IntType(8*uint(size)).Decode(bytes, uint64(offset))
	return x
}

func store(bytes []byte, offset, size int, x uint64) {
	if offset >= 0 && offset+size <= len(bytes) {
		copy(bytes[offset:], binary.LittleEndian.AppendUint64(nil, x)[:size])
	}
}

// fits returns IR that sets name to whether size bytes at an offset lie within an object.
func fits(name, object, offset string, size int) string {
	return fmt.Sprintf(`%[1]sSize:i64 = info[size] %[2]s
  %[1]sLimit:i64 = sub %[1]sSize, %[4]d
  %[1]s:i1 = ule %[3]s, %[1]sLimit
`, name, object, offset, size)
}

// A walk is a kernel in which each work-item steps twice through a range of its own, with a number of steps of its
// own. At each step it reads a record, and writes the running sums of the record's members. The first range starts
// before the buffers do, and no range is written to its end.
type walk struct {
	size, members, step int
	source              string
	behind              int // how many bytes before its writes it reads
}

const walkItems, walkRange, walkStart = 75, 43, -3 // in steps

func (w walk) body() string {
	text := prologue + fmt.Sprintf(`
  object @in global align 1 param 1 buffer
  short:i32 = trunc id
  first:i32 = mul short, %d
  start:i32 = add first, %d
  product:i32 = mul short, 29
  mixed:i32 = add product, 20
  steps:i32 = urem mixed, %[1]d
  jump again
again:
  pass:i32 = phi entry: 0, done: nextPass
  carried:i%[3]d = phi entry: 1, done: sum0
  jump test
test:
  i:i32 = phi again: 0, step: next
  sum0:i%[3]d = phi again: carried, step: sum%[4]d
  more:i1 = slt i, steps
  branch more, step, done
step:
  index:i32 = add start, i
  long:i64 = sext index
  to:i64 = mul long, %[5]d
  from:i64 = sub to, %[6]d
`, walkRange, walkStart, 8*w.size, w.members, w.step, w.behind)
	text += fits("readable", w.source, "from", w.size*w.members) + fits("writable", "@out", "to", w.size*w.members)
	for m := range w.members {
		text += fmt.Sprintf("from%[1]d:i64 = add from, %[2]d\n x%[1]d:i%[3]d = read %[4]s, from%[1]d, readable\n"+
			"sum%[5]d:i%[3]d = add sum%[1]d, x%[1]d\n",
			m, (w.members-1-m)*w.size, 8*w.size, w.source, m+1)
	}
	for m := range w.members {
		text += fmt.Sprintf("to%[1]d:i64 = add to, %[2]d\n write @out, to%[1]d, writable, sum%[3]d\n",
			m, m*w.size, m+1)
	}
	return text + `
  next:i32 = add i, 1
  jump test
done:
  nextPass:i32 = add pass, 1
  second:i1 = eq pass, 0
  branch second, again, end
end:
  return`
}

func (w walk) simulate(out, in []byte) {
	whole := w.size * w.members
	for id := range walkItems {
		sum, steps := uint64(1), (id*29+20)%walkRange
		for i := range 2 * steps {
			to := (id*walkRange + walkStart + i%steps) * w.step
			record, sums := make([]byte, whole), make([]byte, whole)
			if from := to - w.behind; from >= 0 && from+whole <= len(in) {
				copy(record, in[from:])
			}
			for m := range w.members {
				sum += load(record, (w.members-1-m)*w.size, w.size)
				store(sums, m*w.size, w.size, sum)
			}
			if to >= 0 && to+whole <= len(out) {
				copy(out[to:], sums)
			}
		}
	}
}

// check runs a walk on buffers that end within the last work-items' ranges, and then on one buffer passed twice.
func (w walk) check(t *suite) {
	l := t.prepare(w.body(), line(walkItems, walkItems))
	size := (walkItems-2)*walkRange*w.step + 1
	out, in := t.guarded(size), t.guarded(size+13)
	for _, in := range [][]byte{in, out} {
		want, source := slices.Clone(out), in
		if w.source == "@out" || &in[0] == &out[0] {
			source = want
		}
		w.simulate(want, source)
		l.runOn(out, in)
		t.equal(string(out), string(want))
	}
}

func testWalks(t *suite) {
	for _, w := range []walk{
		{1, 1, 1, "@in", 1}, {1, 3, 3, "@in", 0}, {2, 1, 6, "@in", 0},
		{4, 1, 4, "@in", 4}, {4, 2, 12, "@in", 0}, {8, 1, 8, "@in", 0},
		{4, 2, 8, "@out", 0}, {4, 1, 4, "@out", 4},
	} {
		w.check(t)
	}
}

// The loop's counter has 8 bits, so it wraps around and the accesses jump back to the start of their range.
func testWalkWraps(t *suite) {
	const items, rounds = 32, 20
	out, in := make([]byte, 8*items), t.guarded(300*items+64)
	t.prepare(prologue+`
  object @in global align 1 param 1 buffer
  start:i64 = mul id, 300
  jump round
round:
  i:i8 = phi entry: 250, round: next
  sum:i64 = phi entry: 0, round: newSum
  long:i64 = zext i
  at:i64 = add start, long
  x:i8 = read @in, at, true
  wide:i64 = zext x
  newSum:i64 = add sum, wide
  next:i8 = add i, 1
  more:i1 = ne next, 14
  branch more, round, done
done:
  write @out, own, true, newSum
  return`, line(items, items)).runOn(out, in)
	for id := range items {
		var want uint64
		for i := range byte(rounds) {
			want += uint64(in[300*id+int(250+i)])
		}
		t.equal(load(out, 8*id, 8), want)
	}
}

// testLookups reads tables at indices of a few bits, some of which overrun the buffer. Most of the buffers start at
// an odd address.
func testLookups(t *suite) {
	const items = 300
	for _, c := range []struct{ size, indices int }{{1, 64}, {1, 512}, {1, 1024}, {2, 128}, {2, 512}, {4, 32}, {4, 128}} {
		l := t.prepare(prologue+fmt.Sprintf(`
  object @in global align 1 param 1 buffer
  mixed:i64 = mul id, id
  spread:i64 = xor mixed, id
  index:i64 = and spread, %d
  at:i64 = mul index, %d
  %s
  x:i%d = read @in, at, inside
  write @out, own, true, x
  return`, c.indices-1, c.size, fits("inside", "@in", "at", c.size), 8*c.size), line(items, items/2))
		for _, size := range []int{c.size * c.indices, c.size*c.indices - 7, c.size*c.indices/3 + 1} {
			out := make([]byte, 8*items)
			want := make([]byte, 8*items)
			in := t.guarded(size)
			for id := range items {
				store(want, 8*id, c.size, load(in, (id*id^id)%c.indices*c.size, c.size))
			}
			l.runOn(out, in)
			t.equal(string(out), string(want))
		}
	}
}

// The first id picks the row of a matrix, so neighbouring work-items lie a row apart. Each work-item also reads,
// through local memory, the index of the next one in its group.
func testRowsByFirstID(t *suite) {
	for _, local := range [][3]uint64{{3, 21, 1}, {16, 8, 1}} {
		rows := 2 * local[0]
		width := 3 * local[1]
		size := engine.Volume(local)
		out := make([]uint64, rows*width)
		l := t.prepare(prologue+fmt.Sprintf(`
  object @shared local size %[1]d align 8
  column:i64 = globalid[1]
  width:i64 = globalsize[1]
  start:i64 = mul id, width
  index:i64 = add start, column
  at:i64 = mul index, 8
  y:i64 = localid[1]
  before:i64 = mul lid, %[2]d
  number:i64 = add before, y
  slot:i64 = mul number, 8
  write @shared, slot, true, index
  barrier 1
  after:i64 = add slot, 8
  next:i64 = urem after, %[1]d
  x:i64 = read @shared, next, true
  write @out, at, true, x
  chosen:i1 = eq index, %[3]d
  notify[chosen] chosen
  return`, 8*size, local[1], 2*width+5), engine.Grid{Dimensions: 2, Global: [3]uint64{rows, width, 1}, Local: local}, out)
		l.run()
		t.equal(out, table(len(out), func(i uint64) uint64 {
			x, y := i/width%local[0], i%width%local[1]
			next := (x*local[1] + y + 1) % size
			return i - x*width - y + next/local[1]*width + next%local[1]
		}))
		t.equal(l.notices, []notice{{Topic: "chosen", Item: engine.Item{Local: 5*local[0] + 2}}})
	}
}

// One of the paths between two equal reads changes the element, through another object with the same memory.
func testReadsAgain(t *suite) {
	out := table(40, func(id uint64) uint64 { return id })
	t.prepare(prologue+`
  object @alias global align 8 param 1 buffer
  first:i64 = read @out, own, true
  odd:i1 = trunc id
  branch odd, change, keep
change:
  write @alias, own, true, 1000
  jump done
keep:
  second:i64 = read @out, own, true
  jump done
done:
  kept:i64 = phi change: 0, keep: second
  third:i64 = read @out, own, true
  both:i64 = add first, kept
  sum:i64 = add both, third
  write @out, own, true, sum
  return`, line(40, 40), out, out).run()
	t.equal(out, table(40, func(id uint64) uint64 { return []uint64{3 * id, id + 1000}[id%2] }))
}

// The JIT may turn a private array of constants into one table. That is right only for the first array here, which
// holds the same constants at every read.
func testPrivateTables(t *suite) {
	t.compute(`
  object @table private size 3 align 1
  object @some private size 3 align 1
  object @late private size 3 align 1
  place:i64 = urem id, 3
  write @table, 0, true, 0x0909:i16
  clear @table
  write @table, 1, true, 0x0201:i16
  write @late, 0, true, 16:i8
  a:i8 = read @late, place, true
  write @late, 1, true, 32:i8
  odd:i1 = trunc id
  branch odd, fill, done
fill:
  write @some, 2, true, 4:i8
  jump done
done:
  b:i8 = read @table, place, true
  c:i8 = read @some, place, true
  ab:i8 = add a, b
  sum:i8 = add ab, c
  write @out, own, true, sum
  return`, line(40, 40), func(id uint64) uint64 { return []uint64{16, 1, 2 + id%2*4}[id%3] })
}
