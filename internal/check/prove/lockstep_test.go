package prove

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
)

const (
	free       = 0
	inOrder    = ir.InOrder
	inLockstep = ir.InOrder | ir.InLockstep
)

// neighbours has the offsets of a work-item's own word of the tile, and of the next work-item's.
const neighbours = declarations + "own:i64 = mul l, 4; next:i64 = add own, 4; "

// orderOfAsked returns the flags that the facts give to the access that is asked about.
func (r trial) orderOfAsked(t *testing.T, facts *Facts) uint64 {
	t.Helper()
	for v := range r.Specialise(facts).Values {
		if v.Pos != nil && v.Op.IsAccess() {
			return v.Int & inLockstep
		}
	}
	t.Fatal("no access is asked about")
	return 0
}

func TestOrdersOfAccesses(t *testing.T) {
	const (
		writeOwn = "write @tile, own, true, 1:i32; "
		readNext = "r:i32 = read @tile, next, true at asked"
		add      = "a:i32 = update[add] @tile, 0, true, 1, 0 at asked; "
		// A case that asks only this question gets a proof that there is no race. That says nothing of an access
		// that differs from the question in any way.
		ask = "q:i1 = mayrace["
	)
	for name, c := range map[string]struct {
		body string
		want uint64
	}{
		"a read of a neighbour's word":    {writeOwn + readNext, inLockstep},
		"the write that it reads":         {"write @tile, own, true, 1:i32 at asked; r:i32 = read @tile, next, true", inLockstep},
		"a second such read":              {writeOwn + "s:i32 = read @tile, next, true; " + readNext, inLockstep},
		"a read of one's own word":        {writeOwn + "r:i32 = read @tile, own, true at asked", free},
		"only reads":                      {"s:i32 = read @tile, own, true; " + readNext, free},
		"another object":                  {"write @out, own, true, 1:i32; " + readNext, free},
		"any barrier between them":        {writeOwn + "barrier 0; " + readNext, free},
		"a write that never runs":         {"no:i1 = ult 100, l; branch no, dead, on; dead:; " + writeOwn + "jump on; on:; " + readNext, free},
		"global memory":                   {"write @out, own, true, 1:i32; r:i32 = read @out, next, true at asked", inLockstep},
		"a word that only groups share":   {"write @out, own, true, 1:i32; r:i32 = read @out, own, true at asked", free},
		"memory found by its address":     {"found:obj = find x; write found, own, true, 1:i32 at asked", inLockstep},
		"private memory":                  {"write @own, 0, true, 1:i32 at asked", free},
		"a shadow":                        {"write @tileStamps, 0, true, 1:i32 at asked", free},
		"the shadow of an unknown object": {"found:obj = find x; s:obj = info[writer] found; write s, 0, true, 1:i32 at asked", free},
		"a constant":                      {"found:obj = find x; write found, own, true, 1:i32; r:i32 = read @table, 0, true at asked", free},

		"one write by all": {"write @tile, 0, true, l at asked", inOrder},
		"one write by all, in a loop": {`jump head; head:; write @tile, 0, true, l at asked
			more:i1 = ult x, 4; branch more, head, end; end:`, inLockstep},

		"sums":                           {add + "b:i32 = update[add] @tile, 0, true, 2, 0", free},
		"a sum whose result is used":     {add + "notify[use] true, a", inOrder},
		"a sum and a maximum":            {add + "b:i32 = update[smax] @tile, 0, true, 2, 0", inLockstep},
		"sums of two widths":             {add + "b:i64 = update[add] @tile, 0, true, 2, 0", inLockstep},
		"a sum and a read":               {add + "r:i32 = read @tile, 0, true", inLockstep},
		"exchanges":                      {strings.Replace(add, "add", "exchange", 1), inOrder},
		"atomics, which are never races": {ask + "read write atomic local size 4] @tile, 0, true; " + add + "notify[use] true, a", inOrder},

		"a proof about the access":        {writeOwn + ask + "read local size 4] @tile, next, true; " + readNext, free},
		"a proof about another object":    {writeOwn + ask + "read global size 4] @out, next, true; " + readNext, inLockstep},
		"a proof about another offset":    {writeOwn + ask + "read local size 4] @tile, own, true; " + readNext, inLockstep},
		"a proof about another condition": {writeOwn + ask + "read local size 4] @tile, next, false; " + readNext, inLockstep},
		"a proof about fewer bytes":       {writeOwn + ask + "read local size 1] @tile, next, true; " + readNext, inLockstep},
		"a proof about another mode":      {writeOwn + ask + "write local size 4] @tile, next, true; " + readNext, inLockstep},
		"a proof about another block": {writeOwn + "no:i1 = ult 100, l; branch no, dead, on; dead:; " +
			ask + "read local size 4] @tile, next, true; jump on; on:; " + readNext, inLockstep},
		"a proof about the other access": {"write @tile, own, true, 1:i32 at asked; " +
			ask + "read local size 4] @tile, next, true; r:i32 = read @tile, next, true", free},
		"a race that is not proved away": {"no:i1 = ult 100, l; w:i1 = mayrace[write local size 4] @tile, own, true; " +
			writeOwn + "q:i1 = mayrace[read local size 4] @tile, next, true; " + readNext, inLockstep},

		"one of many writes": {strings.Repeat(writeOwn, 600) + "write @tile, own, true, 2:i32 at asked", free},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, neighbours+c.body)
			if got := r.orderOfAsked(t, r.Prove(r.launch)); got != c.want {
				t.Errorf("the flags are %d, want %d", got, c.want)
			}
		})
	}
}

func TestMemoryThatIsNoArgumentNeedsOrder(t *testing.T) {
	r := newTrial(t, "func k() {; entry:; g:i64 = globalid[0]; found:obj = find g; write found, 0, true, g at asked")
	if got := r.orderOfAsked(t, r.Prove(r.launch)); got != inOrder {
		t.Errorf("the flags are %d", got)
	}
}

func TestClinicsOwnObjectsNeedNoOrder(t *testing.T) {
	r := newTrial(t, neighbours+"write @tile, 0, true, l at asked")
	r.f.Objects[tileObject].Internal = true
	r.Prover = New(r.f)
	if got := r.orderOfAsked(t, r.Prove(r.launch)); got != free {
		t.Errorf("the flags are %d", got)
	}
}

func TestCodeForSeparateBuffersDoesNotServeOverlappingOnes(t *testing.T) {
	r := newTrial(t, "func k() {; object @out global align 4 param 0 buffer; object @in global align 4 param 1 buffer\n"+
		"entry:; l:i64 = localid[0]; own:i64 = mul l, 4; next:i64 = add own, 4\n"+
		"write @out, own, true, 1:i32; r:i32 = read @in, next, true at asked")
	apart := r.Prove(r.launch)
	r.launch.Objects[outObject].Fields[ir.FieldFamily] = outObject
	r.launch.Objects[inObject].Fields[ir.FieldFamily] = outObject
	overlapping := r.Prove(r.launch)
	got := []uint64{r.orderOfAsked(t, apart), r.orderOfAsked(t, overlapping), r.orderOfAsked(t, apart.Join(overlapping))}
	if !slices.Equal(got, []uint64{free, inLockstep, inLockstep}) {
		t.Errorf("apart, overlapping and joined, the flags are %v", got)
	}
	if apart.Covers(overlapping) || !overlapping.Covers(apart) {
		t.Error("only the code in lockstep serves both launches")
	}
}

func TestAPrecedentLiftsLockstep(t *testing.T) {
	r := newTrial(t, declarations+`to:i64 = read @in, word, true; q:i1 = WRITES @out, to, true
		write @out, to, true, 1:i32 at asked`)
	facts := r.Prove(r.launch)
	before, after := r.orderOfAsked(t, facts), r.orderOfAsked(t, r.Precedent(r.launch, facts).Facts)
	if before == free || after != free {
		t.Errorf("the flags are %d without the precedent and %d with it", before, after)
	}
}

func TestOnlyBranchesAroundLockstepArePinned(t *testing.T) {
	const nested = `a:i1 = ult l, 100; branch a, outer, after; outer:; branch a, inner, after
		inner:; write @tile, own, true, 1:i32; r:i32 = read @tile, %s, true; jump after
		after:; branch a, other, end; other:; jump end; end:`
	for offset, want := range map[string][]bool{"next": {true, true, false}, "own": {false, false, false}} {
		r := newTrial(t, neighbours+fmt.Sprintf(nested, offset))
		var got []bool
		for v := range r.Specialise(r.Prove(r.launch)).Values {
			if v.Op == ir.Branch {
				got = append(got, v.IsPinned())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with a read at %s, the pinned branches are %v, want %v", offset, got, want)
		}
	}
}
