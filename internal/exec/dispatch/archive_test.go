package dispatch

import (
	"reflect"
	"testing"
	"time"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

// archivedKernel returns a kernel, and a launch of it with so many work-items. Its test holds for up to eight.
func archivedKernel(t *testing.T, items uint64) (*ir.Function, *engine.Launch) {
	t.Helper()
	const text = "func k() {\nb0:\nid:i64 = globalid[0]\nlow:i1 = ult id, 8\nnotify[low] low\nreturn\n}"
	f := irtest.Parse(t, text)[0]
	f.NoObject()
	grid := engine.Grid{Dimensions: 1, Global: [3]uint64{items, 1, 1}, Local: [3]uint64{1, 1, 1}}
	return f, &engine.Launch{Grid: grid, Objects: make([]engine.Binding, 1)}
}

func TestALaterRunKnowsWhatWasCompiled(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	f, small := archivedKernel(t, 8)
	_, large := archivedKernel(t, 9)
	narrow, wide := prove.New(f).Prove(small), prove.New(f).Prove(large)
	shape := launchShape{local: [3]uint64{1, 2, 3}, maxGroups: 4, smallBuffers: true}
	first := openArchive(f, check.Options{})
	first.noteCompiled(shape, wide)
	first.noteCompiled(launchShape{}, narrow)

	later := openArchive(f, check.Options{})
	if !later.wasCompiled(shape, wide) || later.wasCompiled(shape, narrow) {
		t.Errorf("the variants are %+v", later.compiled)
	}
	if found := later.findCompiled(shape, narrow); found == nil || !found.Equals(wide) {
		t.Errorf("the variant for the small launch has the facts %+v", found)
	}
	if found := later.findCompiled(launchShape{}, wide); found != nil {
		t.Errorf("the variant for the large launch has the facts %+v", found)
	}
	if other := openArchive(f, check.Options{Aliased: true}); len(other.compiled) > 0 {
		t.Error("a kernel with other options has the same variants")
	}
}

func TestOnlyCostlyProofsAreKept(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for items, took := range map[uint64]time.Duration{8: time.Second, 9: time.Microsecond} {
		f, launch := archivedKernel(t, items)
		a := openArchive(f, check.Options{})
		a.keepsProofs = true
		prover := prove.New(f)
		key := a.keyOfProof(launch, prover.RangeOf(launch))
		made := proof{prover.Prove(launch), took}
		keepProof(key, made)
		kept, found := findProof(key)
		if found != (took == time.Second) || found && !reflect.DeepEqual(kept, made) {
			t.Errorf("a proof of %v is kept as %+v", took, kept)
		}
	}
}
