package jit

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
)

type keyedArgs struct {
	check.MemoryArgs
	Key ir.KeyArg
}

var keyedTopic = ir.NewTopic[keyedArgs]("test-keyed")

// In each round, every work-item gives a notice whose key and offset vary with both. The first three work-items
// start late, when machine code is already counting the notices of their neighbours.
const keyedKernel = `func test() {
  object @out global align 8 param 0 buffer
entry:
  x:i64 = globalid[0]
  y:i64 = globalid[1]
  row:i64 = mul y, 100
  id:i64 = add row, x
  jump loop
loop:
  round:i64 = phi entry: 0, loop: next
  sum:i64 = add id, round
  key:i64 = urem sum, %d
  offset:i64 = sub id, round
  later:i1 = ult 2, id
  late:i1 = ult %d, round
  failed:i1 = or later, late
  notify[test-keyed] failed, @out, offset, key
  next:i64 = add round, 1
  more:i1 = ult next, %d
  branch more, loop, done
done:
  return
}`

// A keyedSum is what a finding says of the notices with one key.
type keyedSum struct {
	Count           uint64
	Lowest, Highest int64
	First           engine.Item
	FirstOffset     int64
}

// A keyedRun runs keyedKernel. Its check gives each key a tally of its own.
type keyedRun struct {
	check.Log
	grid            engine.Grid
	keys, rounds    int
	withCounterpart bool

	delivered int // how many notices have reached Go
	sums      map[uint32]keyedSum
}

func (r *keyedRun) Find(uint64) uint32 { return 0 }

func (r *keyedRun) Route(notify *ir.Value) engine.Route {
	route := r.Log.Route(notify)
	deliver := route.Deliver
	route.Deliver = func(item engine.Item, args []uint64) {
		r.delivered++
		deliver(item, args)
	}
	return route
}

// counterpartOf returns the work-item on which a notice is blamed, if the check blames another than the one it is from.
func counterpartOf(offset int64) engine.Item { return engine.Item{Local: uint64(offset+1000) % 13} }

func (r *keyedRun) rule() check.Rule {
	classify := func(_ *check.LaunchInfo, t *check.Tally) {
		t.Kind = finding.DataRace
		t.Object = uint32(keyedTopic.Args(t.First.Args).Key)
		if r.withCounterpart {
			t.First.Other = check.Counterpart{Pos: otherPlace, Item: t.First.Item}
			t.First.Item = counterpartOf(t.First.Offset())
		}
	}
	explain := func(_ *check.LaunchInfo, t *check.Tally, _ *finding.Finding) {
		r.sums[t.Object] = keyedSum{t.Count, t.Lowest, t.Highest + 1, t.First.Item, t.First.Offset()}
	}
	return check.Rule{Topic: keyedTopic.Topic, Classify: classify, Explain: explain, UsesOffset: true}
}

var otherPlace = &ir.Pos{Line: 1}

func (r *keyedRun) run(t *testing.T, options Options) map[uint32]keyedSum {
	t.Helper()
	keepAll := func(_ *check.LaunchInfo, tallies []*check.Tally) []*check.Tally { return tallies }
	suite, err := check.NewSuite([]*check.Check{{Rules: []check.Rule{r.rule()}}}, keepAll)
	if err != nil {
		t.Fatal(err)
	}
	f := irtest.Parse(t, fmt.Sprintf(keyedKernel, r.keys, r.rounds*3/4, r.rounds))[0]
	f.NoObject()
	_, inserted := suite.Begin(f, check.Options{})
	r.Info = &check.LaunchInfo{Grid: &r.grid, Inserted: inserted}
	launch := &engine.Launch{Grid: r.grid, Stop: &engine.Stop{}, Objects: make([]engine.Binding, len(f.Objects))}
	runner, err := lateProgram{f, options}.Start(launch, r)
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	runner.Run(0, r.grid.GroupCount())
	r.sums = map[uint32]keyedSum{}
	r.Findings()
	return r.sums
}

// want goes through all the notices of keyedKernel.
func (r *keyedRun) want() map[uint32]keyedSum {
	sums := make([]keyedSum, r.keys)
	for number := range r.grid.GroupCount() * r.grid.GroupSize() {
		item := engine.Item{Group: number / r.grid.GroupSize(), Local: number % r.grid.GroupSize()}
		global := check.WorkItem(&r.grid, item).Global
		id := int(global[1]*100 + global[0])
		for round := range r.rounds {
			if id <= 2 && round <= r.rounds*3/4 {
				continue
			}
			sum, offset := &sums[(id+round)%r.keys], int64(id-round)
			if sum.Count == 0 {
				*sum = keyedSum{Lowest: offset, Highest: offset, First: item, FirstOffset: offset}
			}
			sum.Count++
			sum.Lowest = min(sum.Lowest, offset)
			sum.Highest = max(sum.Highest, offset)
		}
	}
	byKey := map[uint32]keyedSum{}
	for key, sum := range sums {
		byKey[uint32(key)] = sum
	}
	return byKey
}

func plane(global, local [2]uint64) engine.Grid {
	box := func(size [2]uint64) [3]uint64 { return [3]uint64{size[0], size[1], 1} }
	return engine.Grid{Dimensions: 2, Global: box(global), Local: box(local)}
}

func TestKnownSitesAreCountedExactlyWithoutGo(t *testing.T) {
	host := llvm.Host()
	plain := llvm.Target{Triple: host.Triple, CPU: "x86-64", Features: "+sse2"}
	grids := map[string]engine.Grid{
		"one row":          plane([2]uint64{64, 1}, [2]uint64{64, 1}),
		"merged groups":    plane([2]uint64{20, 2}, [2]uint64{4, 1}),
		"tiles with a gap": plane([2]uint64{6, 10}, [2]uint64{3, 10}),
	}
	for name, grid := range grids {
		for _, options := range []Options{{Target: host}, {Target: host, Lanes: 32}, {Target: plain}} {
			if options.Target == plain && !host.Has("avx2") {
				continue
			}
			t.Run(fmt.Sprint(name, "/", options.Target.CPU, "/", options.Lanes), func(t *testing.T) {
				r := &keyedRun{grid: grid, keys: 7, rounds: 20_000}
				if difference := cmp.Diff(r.want(), r.run(t, options)); difference != "" {
					t.Errorf("-want +got:\n%s", difference)
				}
				// The code for left-over groups has a routine of its own.
				if limit := 2*noticesWorthCompiling + 1000; r.delivered > limit {
					t.Errorf("%d notices have reached Go, and %d should be enough", r.delivered, limit)
				}
			})
		}
	}
}

func TestMoreKeysThanCellsAreCountedExactly(t *testing.T) {
	r := &keyedRun{grid: plane([2]uint64{32, 1}, [2]uint64{16, 1}), keys: 200, rounds: 10_000}
	if difference := cmp.Diff(r.want(), r.run(t, Options{})); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func TestASmallLaunchFindsTheLowestWorkItemAmongTheCounterparts(t *testing.T) {
	r := &keyedRun{grid: plane([2]uint64{64, 1}, [2]uint64{64, 1}), keys: 2, rounds: 8, withCounterpart: true}
	got := r.run(t, Options{})
	for key, want := range r.want() {
		if got[key].First != (engine.Item{}) || got[key].Count != want.Count {
			t.Errorf("key %d has %+v, want %d events from the first work-item on", key, got[key], want.Count)
		}
	}
}
