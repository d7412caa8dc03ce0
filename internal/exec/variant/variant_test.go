package variant

import (
	"errors"
	"testing"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir/irtest"
)

// touching returns the facts of a launch that accesses so many bytes of three local objects.
func touching(extents [3]uint64) *prove.Facts { return &prove.Facts{Extents: extents[:]} }

func compile(facts *prove.Facts) ([3]uint64, error) { return [3]uint64(facts.Extents), nil }

func TestLaterVariantsCoverAllBeforeThem(t *testing.T) {
	cache := Cache[string, [3]uint64]{Exact: 2}
	for i, step := range []struct {
		shape        string
		launch, code [3]uint64
		found        bool
	}{
		{"wide", [3]uint64{8, 0, 0}, [3]uint64{8, 0, 0}, false},
		{"wide", [3]uint64{4, 0, 0}, [3]uint64{8, 0, 0}, true},
		{"narrow", [3]uint64{4, 0, 0}, [3]uint64{4, 0, 0}, false},
		{"wide", [3]uint64{0, 8, 0}, [3]uint64{0, 8, 0}, false},
		{"wide", [3]uint64{0, 0, 8}, [3]uint64{8, 8, 8}, false},
		{"wide", [3]uint64{4, 4, 0}, [3]uint64{8, 8, 8}, true},
	} {
		code, found := cache.Find(step.shape, touching(step.launch))
		if !found {
			code, _ = cache.Add(step.shape, touching(step.launch), compile)
		}
		if code != step.code || found != step.found {
			t.Errorf("launch %d gets %v (found: %v), want %v (%v)", i, code, found, step.code, step.found)
		}
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	var cache Cache[string, int]
	facts := touching([3]uint64{})
	_, err := cache.Add("", facts, func(*prove.Facts) (int, error) { return 0, errors.ErrUnsupported })
	if _, found := cache.Find("", facts); found || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("found: %v; error: %v", found, err)
	}
}

func TestLikeLaunchesAreDecidedOnce(t *testing.T) {
	f := irtest.Parse(t, "func k() {\nb0:\n  return\n}")[0]
	prover := prove.New(f)
	var memo Memo[string, int]
	decisions := 0
	get := func(shape string, size uint64) int {
		grid := engine.Grid{Dimensions: 1, Global: [3]uint64{size, 1, 1}, Local: [3]uint64{1, 1, 1}}
		launch := &engine.Launch{Grid: grid, Objects: make([]engine.Binding, len(f.Objects)+1)}
		decision, _ := memo.Get(prover, shape, launch, func() (int, error) {
			decisions++
			return decisions, nil
		})
		return decision
	}
	if got := [4]int{get("a", 8), get("b", 8), get("a", 16), get("a", 8)}; got != [4]int{1, 2, 3, 1} {
		t.Errorf("got the decisions %v", got)
	}
	for size := range uint64(2 * maxDecisions) {
		get("c", size+1)
	}
	if len(memo.decisions) > maxDecisions {
		t.Errorf("%d decisions are kept", len(memo.decisions))
	}
}
