package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/check"
	"clinic/internal/check/arith"
	"clinic/internal/check/bounds"
	"clinic/internal/check/race"
	"clinic/internal/check/secondary"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// The kernel divides by what it reads from local memory, and stores the quotient in a buffer.
const kernel = `
func k() {
  object @out global align 4 param 0 buffer
  object @tile local size 64 align 4
b0:
  at:i64 = localid[0]
  inTile:i1 = ult at, 61
  touch[read local size 4 align 4] @tile, at, inTile
  x:i32 = read @tile, at, inTile
  q:i32 = udiv 7:i32, x
  size:i64 = info[size] @out
  inOut:i1 = ult at, size
  touch[write global size 4 align 4] @out, at, inOut at k.cl:3:5 in k
  write @out, at, inOut, q at k.cl:3:5 in k
  return
}`

var everything = check.Options{Checks: options.AllChecks | options.OptionalChecks, Footprints: true, Wavefront: 32}

func insert(t *testing.T, checks ...*check.Check) (*ir.Function, *check.Inserted) {
	t.Helper()
	s, err := check.NewSuite(checks, secondary.Filter)
	if err != nil {
		t.Fatal(err)
	}
	f, inserted := s.Insert(irtest.Parse(t, kernel)[0], everything)
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	return f, inserted
}

func findNotify(t *testing.T, f *ir.Function, topic string) (last *ir.Value) {
	t.Helper()
	for v := range f.Values {
		if v.Op == ir.Notify && v.Notice().Topic.Name() == topic {
			last = v
		}
	}
	if last == nil {
		t.Fatalf("there is no notice %q in\n%v", topic, f)
	}
	return last
}

func TestAWrongTableIsRefused(t *testing.T) {
	for want, table := range map[string][]*check.Check{
		`"arith" must come before "uninit"`: {uninit.Check, arith.Check},
		`"undefined" has two rules`:         {arith.Check, arith.Check},
	} {
		if _, err := check.NewSuite(table, secondary.Filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// A shadow that came before the initialisation check would be taken for the kernel's own memory.
func TestTheFirstPhaseKeepsNothingInMemory(t *testing.T) {
	for _, c := range checks {
		f, inserted := insert(t, c)
		if c.Phase == check.TestValues && len(f.Objects) != len(inserted.Source.Objects) {
			t.Errorf("%s adds objects, so it belongs to the phase KeepRecords", c.Name)
		}
	}
}

func TestPoisonSilencesTheTestsOfTheFirstPhase(t *testing.T) {
	readsShadow := func(checks ...*check.Check) bool {
		f, _ := insert(t, checks...)
		for v := range analysis.NewSlicer(f, analysis.Data).Slice(findNotify(t, f, "division").Args[0]) {
			if v.Op == ir.Info && ir.Field(v.Int) == uninit.Written {
				return true
			}
		}
		return false
	}
	if alone, inSuite := readsShadow(arith.Check), readsShadow(checks...); alone || !inSuite {
		t.Errorf("the test of the divisor asks whether it is written: %v alone, %v in the suite", alone, inSuite)
	}
}

func newLog(f *ir.Function, inserted *check.Inserted) *check.Log {
	size := [3]uint64{64, 1, 1}
	info := &check.LaunchInfo{
		Grid:    &engine.Grid{Dimensions: 1, Global: size, Local: size},
		Subject: func(object uint32) check.Subject { return check.Subject{Object: f.Objects[object], Size: 64} },
	}
	info.Reset("k", inserted, 32)
	return &check.Log{Info: info}
}

// A check that the table does not know needs nothing but its own declarations.
var (
	oddTopic  = ir.NewTopic[struct{ Value uint64 }]("odd")
	oddKind   = finding.Kind("odd")
	oddValues = &check.Check{
		Name:    "odd",
		Enabled: check.WhenChosen(options.Arith),
		Insert: func(f *ir.Function, _ *check.Inserted) {
			f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
				if v.Op == ir.Write {
					oddTopic.Emit(b, b.NonZero(b.OpConst(ir.And, v.Args[3], 1)), v.Args[3])
				}
				return v
			})
		},
		Rules: []check.Rule{{
			Topic:    oddTopic.Topic,
			Classify: check.AsWarning(oddKind),
			Explain: func(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
				f.Message = fmt.Sprint(oddTopic.Args(t.First.Args).Value, " is odd")
			},
		}},
	}
)

func TestANewCheckGivesFindings(t *testing.T) {
	f, inserted := insert(t, slices.Insert(slices.Clone(checks), 0, oddValues)...)
	log := newLog(f, inserted)
	log.Notify(findNotify(t, f, "odd"), engine.Item{Local: 9}, []uint64{7})
	log.Notify(findNotify(t, f, "odd"), engine.Item{Local: 2}, []uint64{3})
	got := log.Findings()
	if len(got) != 1 {
		t.Fatalf("got %v", got)
	}
	if f := got[0]; f.Kind != oddKind || f.Message != "3 is odd" || f.Count != 2 || f.Place().Line != 3 {
		t.Errorf("got %+v", f)
	}
}

func TestEventsAtAKnownSiteAllocateNothing(t *testing.T) {
	f, inserted := insert(t, bounds.Check, race.Check)
	inserted.Expand(f)
	const out, site = 1, 1 << 8 // a stamp has the site above its digest
	conflict := []uint64{out, 0, site, site | 1<<20, site | 1<<21}
	for topic, args := range map[string][]uint64{"bounds": {out, 64}, "stamps": conflict} {
		log, notify := newLog(f, inserted), findNotify(t, f, topic)
		allocations := testing.AllocsPerRun(100, func() { log.Notify(notify, engine.Item{Local: 1}, args) })
		if bugs := log.Bugs(); allocations != 0 || len(bugs) != 1 {
			t.Errorf("%s: %v allocations for each event, and %d bugs", topic, allocations, len(bugs))
		}
	}
}
