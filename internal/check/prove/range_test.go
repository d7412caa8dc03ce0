package prove

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A change turns a launch into another.
type change func(*engine.Launch)

func setArgument(n int64) change {
	return func(l *engine.Launch) {
		bytes := binary.LittleEndian.AppendUint64(make([]byte, 0, 256), uint64(n))
		l.Objects[argumentObject].Memory = unsafe.Pointer(&bytes[0])
	}
}

func setGlobal(size uint64) change   { return func(l *engine.Launch) { l.Grid.Global[0] = size } }
func setOffset(offset uint64) change { return func(l *engine.Launch) { l.Grid.Offset[0] = offset } }

func setOutSize(size uint64) change {
	return func(l *engine.Launch) { l.Objects[outObject].Fields[ir.FieldSize] = size }
}

func (r trial) changed(c change) *engine.Launch {
	other := &engine.Launch{Grid: r.launch.Grid, Objects: slices.Clone(r.launch.Objects)}
	c(other)
	return other
}

// rangeTo returns the range from the trial's launch to a changed one.
func (r trial) rangeTo(c change) *Range { return r.RangeOf(r.launch).Hull(r.RangeOf(r.changed(c))) }

const (
	readArgument = "n:i64 = read @argument, 0, true; "
	// testRange is how a kernel starts that may have partial groups.
	testRange = `size:i64 = globalsize[0]; group:i64 = localsize[0]; rest:i64 = urem size, group; partial:i1 = ne rest, 0
		origin:i64 = globaloffset[0]; place:i64 = sub g, origin; beyond:i1 = ule size, place
		outside:i1 = and partial, beyond; branch[beyond] outside, end, inside; inside:; `
)

func TestSomeLaunchesShareNoRange(t *testing.T) {
	for name, c := range map[string]change{
		"another local size":              func(l *engine.Launch) { l.Grid.Local[0] = 8 },
		"an offset at which the ids wrap": setOffset(math.MaxUint64 - 3),
	} {
		r := newTrial(t, declarations)
		own, other := r.RangeOf(r.launch), r.RangeOf(r.changed(c))
		if own.Hull(other) != nil || other.Hull(own) != nil {
			t.Errorf("a launch with %s shares a range with the first", name)
		}
	}
}

// In each case the value that is asked about is false in the trial's own launch, but may be true in the changed one.
func TestARangeAllowsWhatAnyOfItsLaunchesDoes(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		to   change
	}{
		"a global id":   {"bad:i1 = ule 11, g at asked", setGlobal(12)},
		"a padded id":   {"bad:i1 = ule 11, g at asked", setGlobal(9)},
		"a last id":     {testRange + "bad:i1 = ule 8, g at asked; jump end; end:", setGlobal(9)},
		"a later id":    {testRange + "bad:i1 = ule 107, g at asked; jump end; end:", setOffset(100)},
		"a group id":    {"n:i64 = groupid[0]; bad:i1 = ule 2, n at asked", setGlobal(9)},
		"a global size": {"n:i64 = globalsize[0]; bad:i1 = ult n, 8 at asked", setGlobal(4)},
		"a remainder": {"n:i64 = globalsize[0]; m:i64 = localsize[0]; r:i64 = urem n, m; bad:i1 = ne r, 0 at asked",
			setGlobal(7)},
		"an offset":   {"n:i64 = globaloffset[0]; bad:i1 = ne n, 0 at asked", setOffset(1)},
		"an argument": {readArgument + "bad:i1 = slt n, 0 at asked", setArgument(-1)},
		"a size":      {"n:i64 = info[size] @out; bad:i1 = ult n, 256 at asked", setOutSize(255)},
		"a shadow's":  {"n:i64 = info[size] @outStamps; bad:i1 = ult n, 256 at asked", setOutSize(8)},
		"rows that come to overlap": {"to:i64 = add word, 32; r:i1 = READS @out, to, true; " +
			"bad:i1 = WRITES @out, word, true at asked", setGlobal(12)},
		"a distance": {readArgument + "to:i64 = add word, n; r:i1 = READS @out, to, true; " +
			"bad:i1 = WRITES @out, word, true at asked", setArgument(4)},
		"an offset in one access": {`n:i64 = groupid[0]; first:i64 = mul n, 16; m:i64 = mul l, 4; to:i64 = add first, m
			r:i1 = READS @out, to, true; bad:i1 = WRITES @out, word, true at asked`, setOffset(1)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+c.body)
			asked := slices.IndexFunc(r.questions, func(v *ir.Value) bool { return v.Pos != nil })
			if r.Prove(r.launch).outcomes[asked] != givesFalse {
				t.Error("it is not even proved for one launch")
			}
			r.expect(t, r.ProveRange(r.launch, r.rangeTo(c.to)), givesTrue)
		})
	}
}

func TestRacesAreRuledOutForARange(t *testing.T) {
	const update = "; r:i1 = READS @out, to, true; w:i1 = WRITES @out, to, true"
	for name, c := range map[string]struct {
		body string
		to   change
	}{
		"a grid":    {"to:i64 = add word, 4" + update, setGlobal(1 << 20)},
		"an offset": {"to:i64 = add word, 4" + update, setOffset(1 << 20)},
		"a start":   {readArgument + "to:i64 = add word, n" + update, setArgument(1000)},
		"rows that only the missing work-items would join": {testRange + "to:i64 = add word, 36" + update +
			"; first:i1 = WRITES @out, word, true; jump end; end:", setGlobal(9)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+c.body)
			if r.LeavesPossibleRaces(r.ProveRange(r.launch, r.rangeTo(c.to))) {
				t.Error("a race is left")
			}
		})
	}
}

func TestWhatARangeContains(t *testing.T) {
	r := newTrial(t, declarations+readArgument+"bad:i1 = slt n, 0")
	setArgument(40)(r.launch)
	start := r.RangeOf(r.launch)
	falling := r.Extrapolate(start, r.rangeTo(setArgument(36)), 100)
	rising := r.Extrapolate(start, r.rangeTo(setArgument(44)), 2)
	for name, c := range map[string]struct {
		in   *Range
		to   change
		want bool
	}{
		"far below":          {falling, setArgument(4), true},
		"beyond zero":        {falling, setArgument(-4), false},
		"on the other side":  {falling, setArgument(44), false},
		"between the steps":  {falling, setArgument(37), false},
		"two more steps":     {rising, setArgument(52), true},
		"three more steps":   {rising, setArgument(56), false},
		"another grid":       {rising, setGlobal(4), false},
		"another local size": {rising, func(l *engine.Launch) { l.Grid.Local[0] = 2 }, false},
		"another flag":       {rising, func(l *engine.Launch) { l.Objects[1].Fields[ir.FieldDenied] = 1 }, false},
	} {
		if got := c.in.Contains(r.RangeOf(r.changed(c.to))); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if r.rangeTo(setOffset(1<<63)) != nil {
		t.Error("a range has ids that may wrap")
	}
}

func TestARehearsalServesNoRangeThatChangesItsPattern(t *testing.T) {
	for source, to := range map[string]change{
		"n:i64 = globalsize[0]":   setGlobal(16),
		"n:i64 = globaloffset[0]": setOffset(16),
		"n:i64 = info[size] @out": setOutSize(16),
	} {
		r := newTrial(t, declarations+source+"; to:i64 = xor l, n; bad:i1 = WRITES @tile, to, true")
		if !r.Prove(r.launch).Rehearsable || r.ProveRange(r.launch, r.rangeTo(to)).Rehearsable {
			t.Errorf("%s: only a single launch can be rehearsed", source)
		}
	}
}

func TestADigestHasAllThatDecidesTheAccesses(t *testing.T) {
	const access = "; bad:i1 = WRITES @out, to, true"
	indexed := newTrial(t, declarations+readArgument+"to:i64 = mul x, n"+access)
	tested := newTrial(t, declarations+readArgument+"small:i1 = slt n, 4; to:i64 = mul x, l"+access)
	differs := func(r trial, c change) bool {
		precedent := r.Precedent(r.launch, r.Prove(r.launch))
		return precedent.Digest(r.launch) != precedent.Digest(r.changed(c))
	}
	for i, c := range []change{setGlobal(12), setOffset(1), setOutSize(8), setArgument(1)} {
		if !differs(indexed, c) {
			t.Errorf("change %d keeps the digest", i)
		}
	}
	if differs(tested, setArgument(1)) {
		t.Error("an argument that decides no access changes the digest")
	}
}
