package oracle

import (
	"slices"
	"strings"
	"testing"
)

// The traces of this file have two groups of two wavefronts. The wavefronts are 0 1, 2 3, and then 4 5, 6 7.
var smallGrid = grid{groups: 2, groupSize: 4, wavefrontSize: 2}

var (
	x, localX       = &object{"x", global, 1}, &object{"localX", local, 1}
	f, otherF       = &object{"f", global, 1}, &object{"otherF", global, 1}
	localF, picture = &object{"localF", local, 1}, &object{"picture", images, 1}
)

// A trace is built from parts, each of which has one event or a few.
type part = []*event

func one(item int, s *statement) *event {
	return &event{instruction: instruction{statement: s}, item: item}
}

func read(item int, o *object) part { return part{one(item, &statement{op: plainRead, object: o})} }

func write(item int, o *object, value int) part {
	e := one(item, &statement{op: plainWrite, object: o})
	e.written = value
	return part{e}
}

func update(kind op, item int, o *object, from, to int, ordering order, s scope) part {
	e := one(item, &statement{op: kind, object: o, order: ordering, scope: s})
	e.read = from
	e.written = to
	return part{e}
}

func load(item int, o *object, value int, ordering order, s scope) part {
	return update(atomicLoad, item, o, value, value, ordering, s)
}

func store(item int, o *object, value int, ordering order, s scope) part {
	return update(atomicStore, item, o, 0, value, ordering, s)
}

func add(item int, o *object, from, to int, ordering order) part {
	return update(atomicAdd, item, o, from, to, ordering, deviceScope)
}

func failedExchange(item int, o *object, value int, success, failure order) part {
	events := update(compareExchange, item, o, value, value, success, deviceScope)
	events[0].failed = true
	events[0].failure = failure
	return events
}

func fenceOf(item int, flags memories, ordering order, s scope) part {
	return part{one(item, &statement{op: fence, flags: flags, order: ordering, scope: s})}
}

// barrierOf returns a barrier of the group or the sub-group of a work-item.
func barrierOf(kind op, item int, flags memories, s scope) part {
	return part{one(item, &statement{op: kind, flags: flags, scope: s})}
}

func barrier(flags memories) part { return barrierOf(groupBarrier, 0, flags, groupScope) }

func byFirstGroup(s *statement) (events part) {
	for item := range smallGrid.groupSize {
		events = append(events, one(item, s))
	}
	return events
}

func copyOf(to, from *object, event string) part {
	return byFirstGroup(&statement{op: startCopy, object: to, source: from, count: 1, event: event})
}

func wait(event string) part { return byFirstGroup(&statement{op: waitForCopies, event: event}) }

func sharingEvent(events part) part {
	events[0].sharesEvent = true
	return events
}

func inOneInstruction(a, b part) part {
	b[0].instruction = a[0].instruction
	return slices.Concat(a, b)
}

func onTwoSides(a, b part) part {
	at := instruction{statement: &statement{op: branch}}
	a[0].taken = map[instruction]bool{at: true}
	b[0].taken = map[instruction]bool{at: false}
	return slices.Concat(a, b)
}

// message returns a trace in which work-item 0 writes an object, and after some events another work-item reads it.
func message(o *object, reader int, between ...part) part {
	return slices.Concat(write(0, o, 1), slices.Concat(between...), read(reader, o))
}

func events(parts ...part) part { return slices.Concat(parts...) }

// A knownCase has the verdict on the object of its trace's last access.
type knownCase struct {
	name  string
	want  verdict
	trace part
}

func checkCases(t *testing.T, m model, cases []knownCase) {
	t.Helper()
	m.grid = smallGrid
	for _, c := range cases {
		got := m.judge(c.trace)[c.trace[len(c.trace)-1].object]
		if got.verdict != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got.verdict, c.want)
		}
		if want := strings.HasSuffix(c.name, "with a warning"); got.lenient != want {
			t.Errorf("%s: the warning about OpenCL C 1.x is %t, want %t", c.name, got.lenient, want)
		}
	}
}

// These shorten the tables.
const sub, wg, dev = subGroupScope, groupScope, deviceScope

func TestConflicts(t *testing.T) {
	checkCases(t, model{}, []knownCase{
		{"two reads", noConflict, events(read(0, x), read(1, x))},
		{"one work-item", noConflict, message(x, 0)},
		{"local memory of two groups", noConflict, message(localX, 4)},
		{"write and read", racy, message(x, 1)},
		{"read and write", racy, events(read(0, x), write(1, x, 1))},
		{"same value", sameValue, events(write(0, x, 1), write(1, x, 1))},
		{"same value, then another", racy, events(write(0, x, 1), write(1, x, 1), write(1, x, 2))},
		{"same value, then a read", racy, events(write(0, x, 1), write(1, x, 1), read(1, x))},
		{"inclusive scopes", noConflict, events(store(0, f, 1, relaxed, wg), load(2, f, 1, relaxed, dev))},
		{"one scope too narrow", racy, events(store(0, f, 1, relaxed, dev), load(2, f, 1, relaxed, sub))},
		{"atomic and plain", racy, events(add(0, f, 0, 1, seqCst), read(1, f))},
		{"failed exchange and read", racy, events(failedExchange(0, f, 0, relaxed, relaxed), read(1, f))},
		{"silent update and read", racy, events(add(0, f, 0, 0, relaxed), read(1, f))},
	})
}

func TestBarriers(t *testing.T) {
	checkCases(t, model{}, []knownCase{
		{"global", ordered, message(x, 3, barrier(global))},
		{"local", ordered, message(localX, 3, barrier(local))},
		{"wrong flag", racy, message(x, 3, barrier(local|images))},
		{"other group", racy, message(x, 4, barrierOf(groupBarrier, 0, global, dev))},
		{"sub-group", ordered, message(x, 1, barrierOf(subGroupBarrier, 0, global, sub))},
		{"other sub-group", racy, message(x, 2, barrierOf(subGroupBarrier, 0, global, dev))},
		{"an earlier reader is left out", racy, events(
			read(2, x), read(0, x), barrierOf(subGroupBarrier, 0, global, sub), write(1, x, 1))},
		{"the leader publishes", ordered, message(x, 5,
			barrier(global), store(3, f, 1, release, dev), load(4, f, 1, acquire, dev),
			barrierOf(groupBarrier, 4, global, wg))},
		{"entry fence", ordered, message(x, 4,
			barrierOf(groupBarrier, 0, global, dev), store(0, f, 1, relaxed, dev), load(4, f, 1, acquire, dev))},
		{"entry fence of another work-item", ordered, message(x, 4,
			barrierOf(groupBarrier, 0, global, dev), store(1, f, 1, relaxed, dev), load(4, f, 1, acquire, dev))},
		{"entry fence with the group's scope", racy, message(x, 4,
			barrier(global), store(0, f, 1, relaxed, dev), load(4, f, 1, acquire, dev))},
		{"exit fence", ordered, message(x, 4,
			store(0, f, 1, release, dev), load(4, f, 1, relaxed, dev), barrierOf(groupBarrier, 4, global, dev))},
		{"exit fence of another work-item", ordered, message(x, 5,
			store(0, f, 1, release, dev), load(4, f, 1, relaxed, dev), barrierOf(groupBarrier, 4, global, dev))},
	})
}

func TestReleasesAndAcquires(t *testing.T) {
	released, acquired := store(0, f, 1, release, dev), load(4, f, 1, acquire, dev)
	stored, loaded := store(0, f, 1, relaxed, dev), load(4, f, 1, relaxed, dev)
	releaseFence, acquireFence := fenceOf(0, global, release, dev), fenceOf(4, global, acquire, dev)
	checkCases(t, model{}, []knownCase{
		{"message", ordered, message(x, 4, released, acquired)},
		{"no release", racy, message(x, 4, stored, acquired)},
		{"no acquire", racy, message(x, 4, released, loaded)},
		{"old value", racy, message(x, 4, released, load(4, f, 0, acquire, dev))},
		{"write after the release", racy, events(released, write(0, x, 1), acquired, read(4, x))},
		{"unequal scopes", ordered, message(x, 2,
			store(0, f, 1, release, wg), load(2, f, 1, acquire, allDevicesScope))},
		{"narrow release", racy, message(x, 4, store(0, f, 1, release, wg), acquired)},
		{"narrow acquire", racy, message(x, 4, released, load(4, f, 1, acquire, wg))},
		{"relay through two scopes", ordered, message(x, 4,
			store(0, otherF, 1, release, sub), load(1, otherF, 1, acquire, sub),
			store(1, f, 1, release, dev), acquired)},
		{"failed exchange", ordered, message(x, 4, released, failedExchange(4, f, 1, acquire, acquire))},
		{"relaxed failure", racy, message(x, 4, released, failedExchange(4, f, 1, acquire, relaxed))},
		{"checked before it acquires", racy, events(read(0, f), released, add(4, f, 1, 2, acquire))},

		{"two fences", ordered, message(x, 4, releaseFence, stored, loaded, acquireFence)},
		{"fence and acquire", ordered, message(x, 4, releaseFence, stored, acquired)},
		{"release and fence", ordered, message(x, 4, released, loaded, acquireFence)},
		{"late release fence", racy, message(x, 4, stored, releaseFence, acquired)},
		{"early acquire fence", racy, message(x, 4, released, acquireFence, loaded)},
		{"narrow fence", racy, message(x, 4, fenceOf(0, global, release, wg), stored, acquired)},
		{"wide fence, then a narrow one", ordered, message(x, 4,
			releaseFence, fenceOf(0, global, release, sub), stored, acquired)},
		{"write after the fence", racy, events(releaseFence, write(0, x, 1), stored, acquired, read(4, x))},
		{"the fence releases the atomic write", ordered, events(releaseFence, stored, acquired, read(4, f))},
	})
}

func TestReleaseSequences(t *testing.T) {
	released := store(0, f, 1, release, dev)
	acquires := func(value int) part { return load(4, f, value, acquire, dev) }
	stores := func(item, value int) part { return store(item, f, value, relaxed, dev) }
	checkCases(t, model{}, []knownCase{
		{"update", ordered, message(x, 4, released, add(2, f, 1, 2, relaxed), acquires(2))},
		{"own store", ordered, message(x, 4, released, stores(0, 2), acquires(2))},
		{"update, then own store", ordered, message(x, 4,
			released, add(2, f, 1, 2, relaxed), stores(0, 3), acquires(3))},
		{"other store", racy, message(x, 4, released, stores(2, 2), acquires(2))},
		{"other store, then own", racy, message(x, 4, released, stores(2, 2), stores(0, 3), acquires(3))},
		{"silent store ends nothing", ordered, message(x, 4, released, stores(2, 1), acquires(1))},
		{"silent store releases nothing", racy, events(stores(0, 1), message(x, 4, released, acquires(1)))},
		{"silent update releases nothing", racy, message(x, 4, add(0, f, 0, 0, release), acquires(0))},
		{"silent update acquires", ordered, message(x, 4, released, add(4, f, 1, 1, acquire))},
		{"a later ticket", racy, events(write(1, x, 1), add(0, f, 0, 1, acqRel), add(1, f, 1, 2, acqRel), read(0, x))},
	})
}

func TestLocalAndGlobalMemory(t *testing.T) {
	through := func(o *object, releasing, acquiring order) part {
		return events(store(0, o, 1, releasing, wg), load(2, o, 1, acquiring, wg))
	}
	fenced := func(o *object, releasing, acquiring memories) part {
		return events(
			fenceOf(0, releasing, release, wg), through(o, relaxed, relaxed), fenceOf(2, acquiring, acquire, wg))
	}
	checkCases(t, model{}, []knownCase{
		{"local flag, local data", ordered, message(localX, 2, through(localF, release, acquire))},
		{"local flag, global data", racy, message(x, 2, through(localF, release, acquire))},
		{"global flag, local data", racy, message(localX, 2, through(f, release, acquire))},
		{"seq_cst", ordered, message(x, 2, through(localF, seqCst, seqCst))},
		{"seq_cst on one side", racy, message(x, 2, through(localF, seqCst, acquire))},
		{"fences for both", ordered, message(localX, 2, fenced(f, localAndGlobal, localAndGlobal))},
		{"one fence for both", racy, message(x, 2, fenced(localF, localAndGlobal, global))},
		{"global fences, local flag", racy, message(x, 2, fenced(localF, global, global))},
		{"seq_cst and a fence for both", ordered, message(x, 2,
			through(localF, seqCst, relaxed), fenceOf(2, localAndGlobal, acquire, wg))},
	})
}

func TestImages(t *testing.T) {
	imageFence := fenceOf(0, images, acqRel, workItemScope)
	checkCases(t, model{}, []knownCase{
		{"barrier", ordered, message(picture, 3, barrier(images))},
		{"global barrier", racy, message(picture, 3, barrier(global))},
		{"atomics", racy, message(picture, 3, imageFence, store(0, f, 1, seqCst, dev), load(3, f, 1, seqCst, dev))},
		{"read back", racy, message(picture, 0)},
		{"read back after a fence", noConflict, message(picture, 0, imageFence)},
		{"read back after a barrier", noConflict, message(picture, 0, barrier(images))},
		{"read, then write", noConflict, events(read(0, picture), write(0, picture, 1))},
	})
}

func TestCopies(t *testing.T) {
	in := func() part { return copyOf(localX, x, "a") }
	out := func() part { return copyOf(x, localX, "b") }
	allAcquire := func(items int) (loads part) {
		for item := range items {
			loads = append(loads, load(item, f, 1, acquire, dev)...)
		}
		return loads
	}
	checkCases(t, model{}, []knownCase{
		{"wait", ordered, events(in(), wait("a"), read(3, localX))},
		{"no wait", racy, events(in(), barrier(localAndGlobal), read(3, localX))},
		{"other event", racy, events(in(), copyOf(localF, f, "c"), wait("c"), read(3, localX))},
		{"shared event", ordered, events(in(), sharingEvent(copyOf(localF, f, "a")), wait("a"), read(3, localX))},
		{"the source is read", noConflict, events(in(), read(3, x))},
		{"the source is written", racy, events(in(), write(3, x, 1))},
		{"barrier first", ordered, events(write(0, x, 1), barrier(global), out())},
		{"no barrier first", racy, events(write(0, x, 1), out())},
		{"sub-group barrier first", racy, events(write(0, x, 1), barrierOf(subGroupBarrier, 0, global, sub), out())},
		{"all acquire first", ordered, events(write(4, x, 1), store(4, f, 1, release, dev), allAcquire(4), out())},
		{"some acquire first", racy, events(write(4, x, 1), store(4, f, 1, release, dev), allAcquire(3), out())},
		{"two copies in turn", ordered, events(in(), wait("a"), out())},
		{"two copies in flight", racy, events(in(), out())},
		{"the wait is no barrier", racy, message(f, 1, in(), wait("a"))},
		{"release after the wait", ordered, events(
			out(), wait("b"), store(2, f, 1, release, dev), load(4, f, 1, acquire, dev), read(4, x))},
		{"release before the wait", racy, events(
			out(), store(2, f, 1, release, dev), wait("b"), load(4, f, 1, acquire, dev), read(4, x))},
	})
}

func TestLeniency(t *testing.T) {
	signal := func(from int, o *object, to int) part {
		return events(add(from, o, 0, 1, relaxed), add(to, o, 1, 1, relaxed))
	}
	checkCases(t, model{legacy: true}, []knownCase{
		{"mem_fence, with a warning", ordered, message(x, 4, fenceOf(0, global, acqRel, wg), signal(0, f, 4))},
		{"barrier, with a warning", ordered, message(x, 4, barrier(global), signal(3, f, 4))},
		{"within a group", ordered, message(x, 2, fenceOf(0, global, release, wg), signal(0, localF, 2))},
		{"no fence", racy, message(x, 4, signal(0, f, 4))},
		{"read_mem_fence", racy, message(x, 4, fenceOf(0, global, acquire, wg), signal(0, f, 4))},
		{"wrong flag", racy, message(x, 4, fenceOf(0, local, acqRel, wg), signal(0, f, 4))},
	})
	checkCases(t, model{}, []knownCase{
		{"OpenCL C 2.0", racy, message(x, 4,
			fenceOf(0, global, acqRel, wg), signal(0, f, 4), fenceOf(4, global, acqRel, wg))},
	})
}

func TestLockstep(t *testing.T) {
	checkCases(t, model{lockstep: true}, []knownCase{
		{"one wavefront", ordered, message(x, 1)},
		{"two wavefronts", racy, message(x, 2)},
		{"one instruction", racy, inOneInstruction(write(0, x, 1), write(1, x, 2))},
		{"one instruction, one value", sameValue, inOneInstruction(write(0, x, 1), write(1, x, 1))},
		{"two sides", racy, onTwoSides(write(0, x, 1), read(1, x))},
		{"after two sides", ordered, events(onTwoSides(write(0, x, 1), read(1, f)), read(1, x))},
		{"other lanes release and acquire", ordered, message(x, 5,
			store(1, f, 1, release, dev), load(4, f, 1, acquire, dev))},
		{"another lane's fence", ordered, message(x, 4,
			fenceOf(0, global, release, dev), store(1, f, 1, relaxed, dev), load(4, f, 1, acquire, dev))},
		{"another lane's pixel", racy, message(picture, 1)},
	})
}

func TestReplayRefusesImpossibleLogs(t *testing.T) {
	draw := &statement{op: atomicAdd, object: f, index: constant(0), value: constant(1), result: "r", scope: dev}
	p := &program{grid: grid{groups: 1, groupSize: 4, wavefrontSize: 2}, body: []*statement{draw}, logRows: 1}
	for _, c := range []struct {
		tickets    []int
		isPossible bool
	}{
		{[]int{0, 1, 2, 3}, true},
		{[]int{2, 3, 0, 1}, true},
		{[]int{1, 0, 2, 3}, false}, // the lanes are out of order
		{[]int{0, 1, 3, 4}, false}, // nobody has written 3
	} {
		_, err := model{grid: p.grid}.replay(p, record{roles: make([]int, p.items()), log: c.tickets})
		if (err == nil) != c.isPossible {
			t.Errorf("tickets %v: the error is %v", c.tickets, err)
		}
	}
}
