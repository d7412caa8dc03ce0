package enginetest

import (
	"fmt"
	"slices"
	"sync"

	"clinic/internal/compiler/engine"
)

var controlTests = []test{
	{"RangesOfGroups", testRangesOfGroups},
	{"GroupsStartInOrder", testGroupsStartInOrder},
	{"StopBeforeGroup", testStopBeforeGroup},
	{"StopInLoop", testStopInLoop},
	{"StopInLoopWithBarrier", testStopInLoopWithBarrier},
	{"DivergentBarriers", testDivergentBarriers},
	{"BarrierInDivergentLoop", testBarrierInDivergentLoop},
	{"RowOfConditionalBarriers", testRowOfConditionalBarriers},
}

const countRuns = `
  old:i64 = update[add] @out, own, true, 1, 0
  return`

func testRangesOfGroups(t *suite) {
	out := make([]uint64, 18)
	l := t.prepare(prologue+countRuns, line(18, 2), out)
	runner, err := l.program.Start(&l.Launch, l)
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	for _, groups := range [][2]uint64{{6, 8}, {1, 4}, {5, 5}, {3, 4}} {
		t.equal(runner.Run(groups[0], groups[1]), true)
	}
	t.equal(out, []uint64{0, 0, 1, 1, 1, 1, 2, 2, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0})
}

// Each group spins until the one before it has had its turn, on its own runner or another.
func testGroupsStartInOrder(t *suite) {
	turn := make([]uint64, 1)
	l := t.prepare(prologue+`
  group:i64 = groupid[0]
  leader:i1 = eq lid, 0
  branch leader, spin, done
spin:
  turn:i64 = update[load acquire] @out, 0, true, 0, 0
  mine:i1 = eq turn, group
  branch mine, pass, spin
pass:
  old:i64 = update[add release] @out, 0, true, 1, 0
  jump done
done:
  return`, line(40, 2), turn)
	var running sync.WaitGroup
	running.Go(func() { l.runGroups(10, 20) })
	running.Go(func() { l.runGroups(0, 10) })
	running.Wait()
	t.equal(turn[0], uint64(20))
}

func testStopBeforeGroup(t *suite) {
	out := make([]uint64, 1<<14)
	l := t.prepare(prologue+"notify[started] true"+countRuns, line(uint64(len(out)), 64), out)
	l.onNotify = l.Stop.Request
	t.equal(l.runGroups(0, l.Grid.GroupCount()), false)
	t.equal(out[:65], append(slices.Repeat([]uint64{1}, 64), 0))
	t.equal(len(l.stopped), 0)
}

// stopInSecondGroup runs a kernel whose second group loops until it is stopped, and returns
// the line at which each of that group's work-items stood. The program must then run again.
func (t *suite) stopInSecondGroup(loop string, size uint64) []int {
	t.Helper()
	l := t.prepare(prologue+`
  group:i64 = groupid[0]
  hangs:i1 = eq group, 1
  branch hangs, loop, done
done:
  return
loop:
  i:i64 = phi entry: 0, loop: next
  next:i64 = add i, 1 at k.cl:7:1
  late:i1 = eq i, 100 at k.cl:7:1
  notify[late] late at k.cl:7:1
`+loop+`
  jump loop at k.cl:7:1`, line(3*size, size), make([]uint64, 1))
	l.onNotify = l.Stop.Request
	t.equal(l.runGroups(0, 3), false)
	var lines []int
	for local := range size {
		lines = append(lines, l.stopped[engine.Item{Group: 1, Local: local}]...)
	}
	if len(l.stopped) != int(size) || len(lines) != int(size) {
		t.Fatalf("want each work-item of group 1 once, got %v", l.stopped)
	}
	l.Stop = &engine.Stop{}
	t.equal(l.runGroups(2, 3), true)
	t.equal(l.divergences, []divergence(nil))
	return lines
}

// The work-items that have not started yet are reported too, at any line, so only the first one's line is checked.
func testStopInLoop(t *suite) {
	t.equal(t.stopInSecondGroup("", 70)[0], 7)
}

func testStopInLoopWithBarrier(t *suite) {
	t.equal(t.stopInSecondGroup("barrier 1 at k.cl:7:1", 70), slices.Repeat([]int{7}, 70))
}

func testDivergentBarriers(t *suite) {
	const size = 70
	l := t.compute(`
  group:i64 = groupid[0]
  scaled:i64 = mul lid, group
  way:i64 = urem scaled, 3
  is0:i1 = eq way, 0
  branch is0, first, other
first:
  barrier 1 at k.cl:10:1
  write @out, own, true, 10
  return
other:
  is1:i1 = eq way, 1
  branch is1, second, done
second:
  barrier 1 at k.cl:20:1
  write @out, own, true, 20
  return
done:
  return`, line(2*size, size), func(id uint64) uint64 { return []uint64{10, 20, 0}[id%size*(id/size)%3] })
	t.equal(l.divergences, []divergence{{1, slices.Repeat([]int{10, 20, 0}, size)[:size]}})
}

func testBarrierInDivergentLoop(t *suite) {
	l := t.compute(`
  jump loop
loop:
  i:i64 = phi entry: 0, loop: next
  barrier 1 at k.cl:5:1
  next:i64 = add i, 1
  more:i1 = ult i, id
  branch more, loop, done
done:
  write @out, own, true, next
  return`, line(3, 3), func(id uint64) uint64 { return id + 1 })
	t.equal(l.divergences, []divergence{{0, []int{0, 5, 5}}, {0, []int{0, 0, 5}}})
}

// The bits of a number say at which of ten barriers a work-item waits. In the last group, one misses the ninth.
func testRowOfConditionalBarriers(t *suite) {
	const size, count = 70, 10
	ways := func(id uint64) uint64 {
		if id == 3*size-1 {
			return 0x0aa
		}
		return []uint64{0x3ff, 0x201, 0x1aa}[id/size]
	}
	body := `
  group:i64 = groupid[0]
  first:i1 = eq group, 0
  second:i1 = eq group, 1
  odd:i1 = eq id, 209
  late:i64 = select odd, 170, 426
  later:i64 = select second, 513, late
  ways:i64 = select first, 1023, later
  sum0:i64 = add id, 0
  jump on0
on0:`
	for i := range count {
		body += fmt.Sprintf(`
  bit%[1]d:i64 = and ways, %[3]d
  waits%[1]d:i1 = ne bit%[1]d, 0
  branch waits%[1]d, wait%[1]d, on%[2]d
wait%[1]d:
  barrier 1 at k.cl:%[2]d:1
  more%[1]d:i64 = add sum%[1]d, %[3]d
  jump on%[2]d
on%[2]d:
  sum%[2]d:i64 = phi on%[1]d: sum%[1]d, wait%[1]d: more%[1]d`, i, i+1, 1<<i)
	}
	body += "\nwrite @out, own, true, sum10\nreturn"
	l := t.compute(body, line(3*size, size), func(id uint64) uint64 { return id + ways(id) })
	t.equal(l.divergences, []divergence{{2, append(slices.Repeat([]int{9}, size-1), 0)}})
}
