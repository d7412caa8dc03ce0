package enginetest

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"clinic/internal/compiler/ir"
)

var memoryTests = []test{
	{"ConditionsGuardAccesses", testConditionsGuardAccesses},
	{"AnyAlignment", testAnyAlignment},
	{"Records", testRecords},
	{"HighestLaneWins", testHighestLaneWins},
	{"MemoryStartsAsZeros", testMemoryStartsAsZeros},
	{"Clear", testClear},
	{"LocalSizeComesFromTheLaunch", testLocalSizeComesFromTheLaunch},
	{"ObjectVariesByLane", testObjectVariesByLane},
	{"FoundObjects", testFoundObjects},
	{"Updates", testUpdates},
	{"UpdatesAreAtomic", testUpdatesAreAtomic},
}

func testConditionsGuardAccesses(t *suite) {
	t.compute(`
  odd:i1 = trunc id
  wild:i64 = select odd, own, 0x4000000000000000
  write @out, wild, odd, 7
  a:i64 = read @out, wild, odd
  b:i64 = update[add] @out, wild, odd, 1, 0
  c:i64 = read @none, own, false
  never:i1 = ult 1000, id
  write @none, 0, never, 1
  d:i64 = read @none, 0, never
  touch[read global size 8 align 8] @out, wild, odd
  ab:i64 = add a, b
  cd:i64 = add c, d
  sum:i64 = add ab, cd
  write @out, own, true, sum
  return`, line(38, 19), func(id uint64) uint64 { return id % 2 * 14 })
}

func testAnyAlignment(t *suite) {
	const items, stride = 24, 15
	want := make([]byte, items*stride)
	for id := range items {
		record := want[id*stride:]
		binary.LittleEndian.PutUint64(record, 0x0807060504030201+uint64(id))
		copy(record[8:], record[1:5])
		copy(record[12:], record[5:7])
		record[14] = record[0]
	}
	out := make([]uint64, len(want)/8)
	t.prepare(prologue+`
  at0:i64 = mul id, 15
  at1:i64 = add at0, 1
  at5:i64 = add at0, 5
  at8:i64 = add at0, 8
  at12:i64 = add at0, 12
  at14:i64 = add at0, 14
  long:i64 = add id, 0x0807060504030201
  write @out, at0, true, long
  byte:i8 = read @out, at0, true
  short:i16 = read @out, at5, true
  float:f32 = read @out, at1, true
  write @out, at14, true, byte
  write @out, at12, true, short
  write @out, at8, true, float
  return`, line(items, items), out).run()
	t.equal(out, table(len(out), func(i uint64) uint64 { return binary.LittleEndian.Uint64(want[8*i:]) }))
}

// testRecords rotates the fields of each work-item's record. The limit falls within a vector of work-items, so that
// one vector has only some lanes active.
func testRecords(t *suite) {
	const items, limit = 96, 70
	for _, record := range []struct{ fields, size int }{{16, 1}, {4, 2}, {8, 4}, {4, 8}} {
		size := record.fields * record.size
		body := prologue + fmt.Sprintf("start:i64 = mul id, %d\n inside:i1 = ult id, %d\n", size, limit)
		for i := record.fields - 1; i >= 0; i-- {
			body += fmt.Sprintf("at%[1]d:i64 = add start, %[2]d\n x%[1]d:i%[3]d = read @out, at%[1]d, inside\n",
				i, i*record.size, 8*record.size)
		}
		for i := range record.fields {
			body += fmt.Sprintf("write @out, at%d, inside, x%d\n", (i+1)%record.fields, i)
		}
		out := table(items*size/8, func(i uint64) uint64 { return (i + 1) * 0x9e3779b97f4a7c15 })
		want, _ := binary.Append(nil, binary.LittleEndian, out)
		for own := range slices.Chunk(want[:limit*size], size) {
			copy(own, slices.Concat(own[size-record.size:], own[:size-record.size]))
		}
		t.prepare(body+"return", line(items, 32), out).run()
		t.equal(out, table(len(out), func(i uint64) uint64 { return binary.LittleEndian.Uint64(want[8*i:]) }))
	}
}

func testHighestLaneWins(t *suite) {
	out := make([]uint64, 3)
	t.prepare(prologue+`
  parity:i64 = and own, 8
  write @out, parity, true, id
  early:i1 = ult id, 6
  write @out, 16, early, id
  return`, line(8, 8), out).run()
	t.equal(out, []uint64{6, 7, 5})
}

func testMemoryStartsAsZeros(t *suite) {
	out := make([]uint64, 210)
	l := t.prepare(prologue+`
  object @shared local size 560 align 8
  object @mine private size 24 align 8
  slot:i64 = mul lid, 8
  place:i64 = urem own, 24
  a:i64 = read @shared, slot, true
  b:i64 = read @mine, place, true
  write @shared, slot, true, -1
  write @mine, 0, true, -1
  write @mine, 8, true, -1
  write @mine, 16, true, -1
  dirt:i64 = or a, b
  x:i64 = or dirt, id
  write @out, own, true, x
  return`, line(210, 70), out)
	for range 2 {
		l.run()
		t.equal(out, table(len(out), func(id uint64) uint64 { return id }))
	}
}

func testClear(t *suite) {
	t.compute(`
  object @a private size 5 align 1
  object @b private size 1 align 1
  place:i64 = urem id, 5
  write @a, place, true, 1:i8
  write @b, 0, true, 2:i8
  odd:i1 = trunc id
  branch odd, clear, done
clear:
  clear @a
  jump done
done:
  a:i8 = read @a, place, true
  b:i8 = read @b, 0, true
  sum:i8 = add a, b
  write @out, own, true, sum
  return`, line(20, 20), func(id uint64) uint64 { return 3 - id%2 })
}

func testLocalSizeComesFromTheLaunch(t *suite) {
	out := make([]uint64, 1)
	l := t.prepare(prologue+`
  object @a local align 8 param 1 local
  object @b local align 8 param 2 local
  size:i64 = info[size] @a
  last:i64 = sub size, 8
  write @a, last, true, size
  write @b, 0, true, 1
  barrier 1
  x:i64 = read @a, last, true
  write @out, own, true, x
  return`, line(1, 1), out)
	for _, size := range []uint64{8, 40000, 16} {
		l.Objects[2].Fields[ir.FieldSize] = size
		l.Objects[3].Fields[ir.FieldSize] = 8
		l.run()
		t.equal(out[0], size)
	}
}

func testObjectVariesByLane(t *suite) {
	out, other := make([]uint64, 30), make([]uint64, 31)
	l := t.prepare(prologue+`
  object @other global align 8 param 1 buffer
  object @shared local size 240 align 8
  object @mine private size 256 align 8
  kind:i64 = urem id, 3
  is0:i1 = eq kind, 0
  is1:i1 = eq kind, 1
  inner:obj = select is1, @shared, @mine
  object:obj = select is0, @other, inner
  size:i64 = info[size] object
  write object, own, true, size
  old:i64 = update[add] object, own, true, id, 0
  x:i64 = read object, own, true
  direct:i64 = read @mine, own, true
  sum:i64 = add x, direct
  write @out, own, true, sum
  return`, line(30, 30), out, other)
	l.run()
	t.equal(out, table(30, func(id uint64) uint64 { return []uint64{248 + id, 240 + id, 2 * (256 + id)}[id%3] }))
	t.equal(other[:4], []uint64{248, 0, 0, 251})
}

func testFoundObjects(t *suite) {
	out, hidden := make([]uint64, 12), []uint64{10, 20, 30}
	l := t.prepare(prologue+`
  address:i64 = read @out, own, true
  found:obj = find address
  start:i64 = info[address] found
  size:i64 = info[size] found
  offset:i64 = sub address, start
  inside:i1 = ult offset, size
  x:i64 = read found, offset, inside
  write @out, own, true, x
  return`, line(12, 12), out)
	binding := bind(hidden)
	start := binding.Fields[ir.FieldAddress]
	copy(out, table(len(out), func(id uint64) uint64 { return start + id%4*8 }))
	l.onFind = func(address uint64) uint32 {
		if address-start >= binding.Fields[ir.FieldSize] {
			return 0
		}
		index := cap(l.Objects) - 1
		l.Objects[:index+1][index] = binding
		return uint32(index)
	}
	l.run()
	t.equal(out, slices.Repeat([]uint64{10, 20, 30, 0}, 3))
}

func testUpdates(t *suite) {
	const old = -6
	updates := []struct {
		kind                    string
		operand, expected, want int64
	}{
		{"load", 0, 0, old}, {"store", 3, 0, 3}, {"exchange", 3, 0, 3}, {"cmpxchg", 3, old, 3}, {"cmpxchg", 3, 4, old},
		{"add", 7, 0, 1}, {"sub", 3, 0, -9}, {"and", 3, 0, 2}, {"or", 3, 0, -5}, {"xor", 3, 0, -7},
		{"smin", 3, 0, old}, {"smax", 3, 0, 3}, {"umin", 3, 0, 3}, {"umax", 3, 0, old},
	}
	for _, typ := range []ir.Type{ir.I32, ir.I64} {
		for _, place := range []struct {
			object string
			offset int
		}{{"@out", 0}, {"@out", 1}, {"@shared", 8}} {
			body := prologue + "object @shared local size 16 align 8\n"
			var want []notice
			for i, u := range updates {
				body += fmt.Sprintf(`
  write %[1]s, %[2]d, true, %[3]d:%[4]v
  old%[5]d:%[4]v = update[%[6]s] %[1]s, %[2]d, true, %[7]d, %[8]d
  new%[5]d:%[4]v = read %[1]s, %[2]d, true
  notify[%[6]s] true, old%[5]d, new%[5]d`, place.object, place.offset, old, typ, i, u.kind, u.operand, u.expected)
				before, after := (math.MaxUint64+1+old)&typ.Mask(), uint64(u.want)&typ.Mask()
				want = append(want, notice{Topic: u.kind, Args: []uint64{before, after}})
			}
			l := t.prepare(body+"\nreturn", line(1, 1), make([]uint64, 2))
			l.run()
			t.equal(l.notices, want)
		}
	}
}

// Each work-item draws a ticket, and no two may get the same.
func testUpdatesAreAtomic(t *suite) {
	const threads, groups, size = 4, 512, 50
	out, counters := make([]uint64, threads*groups*size), make([]uint64, 2)
	l := t.prepare(prologue+`
  object @counters global align 8 param 1 buffer
  ticket:i32 = update[add] @counters, 0, true, 1, 0
  fence 2
  sum:i64 = update[add] @counters, 8, true, id, 0
  write @out, own, true, ticket
  return`, line(uint64(len(out)), size), out, counters)
	var running sync.WaitGroup
	for thread := range uint64(threads) {
		running.Go(func() { l.runGroups(thread*groups, (thread+1)*groups) })
	}
	running.Wait()
	n := uint64(len(out))
	t.equal(counters, []uint64{n, n * (n - 1) / 2})
	slices.Sort(out)
	t.equal(uint64(len(slices.Compact(out))), n)
}
