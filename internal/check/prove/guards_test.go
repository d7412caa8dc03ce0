package prove

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

// Each case here is a function about which a prover without one of its guards would prove something false.
// They are the cases that OpenCL C cannot easily express; the others are in internal/exec/kernel/testdata/proofs.
// In each, the value with the position "at asked" is the one whose outcome must stay open.

const declarations = `func k() {
object @out global align 4 param 0 buffer
object @in global align 4 param 1 buffer
object @tile local size 256 align 4
object @own private size 16 align 4
object @table constant size 8 align 8 data 0000000000000000 link 0 @out 0
object @argument constant size 8 align 8 param 2 value
object @outStamps global align 8 shadow @out writer 8 per 4
object @tileStamps local size 512 align 8 shadow @tile writer 8 per 4
object @ownWritten private size 16 align 4 shadow @own written 1 per 1
entry:
g:i64 = globalid[0]
l:i64 = localid[0]
word:i64 = mul g, 4
x:i64 = read @in, 0, true
y:i64 = read @in, 8, true
`

// The indexes of the objects above. Object 0 is none.
const (
	outObject = 1 + iota
	inObject
	tileObject
	_
	_
	argumentObject
)

// spelled writes out the abbreviations of a case.
var spelled = strings.NewReplacer(
	"; ", "\n", "at asked", "at asked:1:1 in k",
	"WRITES", "mayrace[write global size 4]", "READS", "mayrace[read global size 4]",
	"DOUBTS", "mayunwritten[read private size 1]",
)

// A trial is a prover with a launch of two groups of four work-items.
type trial struct {
	*Prover
	launch *engine.Launch
}

func newTrial(t *testing.T, text string) trial {
	t.Helper()
	f := irtest.Parse(t, spelled.Replace(text)+"\nreturn\n}")[0]
	grid := engine.Grid{Dimensions: 1, Global: [3]uint64{8, 1, 1}, Local: [3]uint64{4, 1, 1}}
	launch := &engine.Launch{Grid: grid, Objects: make([]engine.Binding, len(f.Objects))}
	for i := 1; i < len(f.Objects); i++ {
		launch.Objects[i].Memory = unsafe.Pointer(new([256]byte))
		launch.Objects[i].Fields[ir.FieldSize] = 256
	}
	return trial{New(f), launch}
}

// expect fails unless the facts allow an outcome of the value that is asked about.
func (r trial) expect(t *testing.T, facts *Facts, outcome outcomes) {
	t.Helper()
	asked := slices.IndexFunc(r.questions, func(v *ir.Value) bool { return v.Pos != nil })
	if facts.outcomes[asked]&outcome == 0 {
		t.Errorf("an outcome that can happen is proved impossible in\n%v", r.f)
	}
}

// onlyFirst starts a block that only work-item 0 runs, and endFirst ends it.
const (
	onlyFirst = "first:i1 = eq g, 0; branch first, alone, all; alone:; "
	endFirst  = "; jump all; all:; "
)

func TestWhatCanHappenIsNotProvedAway(t *testing.T) {
	const both = "a:i1 = slt x, 4; b:i1 = slt y, 4; "
	const smallX = "; on:; bad:i1 = slt x, 2 at asked; jump end; end:"
	for name, body := range map[string]string{
		"an address, which the key leaves out": "p:i64 = info[address] @out; bad:i1 = ne p, 0 at asked",
		"a shadow, which the key leaves out": "s:obj = info[writer] @out; n:i64 = info[size] s; " +
			"bad:i1 = ne n, 0 at asked",
		"a pointer in a constant table": "p:i64 = read @table, 0, true; bad:i1 = ne p, 0 at asked",
		"not both":                      both + "c:i1 = and a, b; branch c, end, on" + smallX,
		"either":                        "a:i1 = sle 4, x; b:i1 = sle 4, y; c:i1 = or a, b; branch c, on, end" + smallX,
		"just one":                      both + "c:i1 = xor a, b; branch c, on, end" + smallX,
		"true is less than false": both + `c:i1 = slt a, b; branch c, on, end
			on:; n:i64 = zext a; bad:i1 = eq n, 1 at asked; jump end; end:`,
		"a test of the round before": `jump head
			head:; was:i1 = phi entry: false, latch: small; z:i64 = read @in, 16, true; small:i1 = ult z, 4
			branch was, on, latch
			latch:; jump head
			on:; bad:i1 = ule 4, z at asked`,
		"a test of the round before, in an irreducible loop": both + `branch a, left, right
			left:; jump right
			right:; branch b, left, head
			head:; was:i1 = phi right: false, latch: small; z:i64 = read @in, 16, true; small:i1 = ult z, 4
			branch was, on, latch
			latch:; branch a, head, left
			on:; bad:i1 = ule 4, z at asked`,

		"any offset":         "bad:i1 = WRITES @out, x, true at asked",
		"a division by zero": "q:i64 = udiv g, 0; bad:i1 = WRITES @out, q, true at asked",
		"a quotient, split again": `half:i64 = udiv g, 2; row:i64 = udiv half, 2; column:i64 = urem half, 2
			r:i64 = mul row, 8; c:i64 = mul column, 4; to:i64 = add r, c; bad:i1 = WRITES @out, to, true at asked`,
		"true is -1 with its sign": onlyFirst + "w:i1 = WRITES @out, 4, true" + endFirst + `a:i1 = ult x, 4
			n:i64 = sext a; back:i64 = mul n, 4; to:i64 = add back, 8; bad:i1 = READS @out, to, true at asked`,
		"a shift by the whole width": onlyFirst + "w:i1 = WRITES @out, 4, true" + endFirst +
			"to:i64 = shl word, 64; bad:i1 = READS @out, to, true at asked",
		"a copy of the id that is never made": `size:i64 = info[size] @out; none:i1 = eq size, 0; branch none, copy, on
			copy:; short:i16 = trunc g; low:i1 = ult short, 1; branch low, less, on
			less:; jump on
			on:; next:i64 = add word, 4; w:i1 = WRITES @out, word, true; bad:i1 = READS @out, next, true at asked`,
		"the difference of two counters": `jump outer
			outer:; i:i64 = phi entry: 0, done: nextI; moreI:i1 = slt i, 16; branch moreI, inner, end
			inner:; j:i64 = phi outer: 0, body: nextJ; moreJ:i1 = slt j, 16; branch moreJ, body, done
			body:; gap:i64 = sub i, j; to:i64 = add word, gap; bad:i1 = WRITES @out, to, true at asked
			nextJ:i64 = add j, 4; jump inner
			done:; nextI:i64 = add i, 4; jump outer
			end:`,
		"a third step": both + `jump head
			head:; i:i64 = phi entry: word, join: next; more:i1 = slt i, 200; branch more, body, end
			body:; bad:i1 = WRITES @out, i, true at asked; far:i64 = add i, 32; near:i64 = add i, 4; branch a, one, rest
			one:; jump join
			rest:; branch b, two, three
			two:; jump join
			three:; jump join
			join:; next:i64 = phi one: far, two: far, three: near; jump head
			end:`,
		"a third limit": both + `near:i64 = add word, 4; far:i64 = add word, 8; branch a, one, rest
			one:; jump join
			rest:; branch b, two, three
			two:; jump join
			three:; jump join
			join:; limit:i64 = phi one: near, two: near, three: far; jump head
			head:; i:i64 = phi join: word, body: next; more:i1 = slt i, limit; branch more, body, end
			body:; bad:i1 = WRITES @out, i, true at asked; next:i64 = add i, 4; jump head
			end:`,
		"a limit too large to count with": `start:i64 = sub word, 8; jump head
			head:; i:i64 = phi entry: start, body: next
			a:i1 = slt i, x; b:i1 = slt i, 200; more:i1 = and a, b; branch more, body, end
			body:; bad:i1 = WRITES @out, i, true at asked; next:i64 = add i, 4; jump head
			end:`,
		"a stride that each work-item draws": `ticket:i64 = update[add] @out, 0, true, 1, 0
			s:i64 = and ticket, 7; jump head
			head:; sum:i64 = add l, s; to:i64 = mul sum, 4; bad:i1 = WRITES @tile, to, true at asked
			barrier 1; more:i1 = slt x, 4; branch more, head, end
			end:`,
		"a stride from a branch": onlyFirst + `jump all
			all:; s:i64 = phi entry: 0, alone: 1; jump head
			head:; sum:i64 = add l, s; to:i64 = mul sum, 4; bad:i1 = WRITES @tile, to, true at asked
			barrier 1; more:i1 = slt x, 4; branch more, head, end
			end:`,
		"a start that each work-item reads for itself": `n:i64 = read @in, word, true; start:i64 = and n, 60
			to:i64 = add word, start; bad:i1 = WRITES @out, to, true at asked`,
		"a start that the kernel changes": `write @in, 0, true, g; start:i64 = and x, 60
			to:i64 = add word, start; bad:i1 = WRITES @out, to, true at asked`,
		"a start that the kernel may change by its address": `found:obj = find y; write found, 0, true, g
			start:i64 = and x, 60; to:i64 = add word, start; bad:i1 = WRITES @out, to, true at asked`,
		"a volatile start": `n:i64 = read[volatile] @in, 0, true; start:i64 = and n, 60
			to:i64 = add word, start; bad:i1 = WRITES @out, to, true at asked`,
		"a start in private memory": `n:i64 = read @own, 0, true; start:i64 = and n, 60
			to:i64 = add word, start; bad:i1 = WRITES @out, to, true at asked`,
		"two starts": `one:i64 = and x, 60; two:i64 = and y, 60; from:i64 = add word, one; to:i64 = add word, two
			r:i1 = READS @out, from, true; s:i1 = READS @out, to, true; bad:i1 = WRITES @out, from, true at asked`,
		"a test beside the access": `a:i1 = ult g, 1; branch a, alone, all; alone:; jump all
			all:; bad:i1 = WRITES @out, 0, true at asked`,
		"flags that are not constant": `flags:i32 = read[volatile] @in, 16, true
			to:i64 = mul l, 4; next:i64 = add to, 4; w:i1 = WRITES @tile, to, true; barrier flags
			bad:i1 = READS @tile, next, true at asked`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+body)
			r.expect(t, r.Prove(r.launch), givesTrue)
		})
	}
}

func TestMemoryThatIsNoArgumentMayRace(t *testing.T) {
	r := newTrial(t, "func k() {; entry:; g:i64 = globalid[0]; found:obj = find g; bad:i1 = WRITES found, 0, true at asked")
	r.expect(t, r.Prove(r.launch), givesTrue)
}

func TestAStartInAnAliasedBufferMayChange(t *testing.T) {
	r := newTrial(t, declarations+`start:i64 = and x, 60; to:i64 = add word, start
		bad:i1 = WRITES @out, to, true at asked`)
	r.launch.Objects[outObject].Fields[ir.FieldFamily] = outObject
	r.launch.Objects[inObject].Fields[ir.FieldFamily] = outObject
	r.expect(t, r.Prove(r.launch), givesTrue)
}

func TestNegativeIDsHaveNegativeRemainders(t *testing.T) {
	r := newTrial(t, declarations+onlyFirst+"w:i1 = WRITES @out, 8, true"+endFirst+`column:i64 = srem g, 4
		c:i64 = mul column, 4; to:i64 = add c, 16; bad:i1 = READS @out, to, true at asked`)
	r.launch.Grid.Offset[0] = math.MaxUint64 - 3
	r.expect(t, r.Prove(r.launch), givesTrue)
}

func TestLargeNumbersMayWrapBetweenLanes(t *testing.T) {
	r := newTrial(t, declarations+"n:i32 = read @in, 16, true; wide:i64 = sext n at asked")
	r.expect(t, r.Prove(r.launch), extendsLarge)
}

func TestFactsCoverOnlyWhatTheyAllow(t *testing.T) {
	r := newTrial(t, declarations+"w:i1 = WRITES @tile, word, true; bad:i1 = ult 7, g at asked")
	small := r.Prove(r.launch)
	if extent := small.Extents[tileObject]; extent != 32 {
		t.Errorf("8 words of the tile have stamps, but its extent is %d bytes", extent)
	}
	r.launch.Grid.Global[0] = 16
	large := r.Prove(r.launch)
	if joined := small.Join(large); !joined.Covers(small) || !joined.Covers(large) {
		t.Errorf("%+v does not cover %+v and %+v", joined, small, large)
	}
	shorter := large.Join(large)
	shorter.Extents = small.Extents
	if shorter.Covers(large) {
		t.Error("code for a smaller part of the tile is taken to serve a larger")
	}
}

func TestRehearsalProvesNothingOfWhatDataDecides(t *testing.T) {
	const sometimes = "; late:i1 = eq x, 1; branch late, on, end; on:; "
	for name, body := range map[string]string{
		"a write wider than the read before": "r:i1 = mayrace[read local size 1] @tile, l, true" + sometimes +
			"bad:i1 = WRITES @tile, l, true at asked; jump end; end:",
		"a read after the variable's life starts anew": "r:i1 = DOUBTS @ownWritten, l, true; " +
			"clear @ownWritten" + sometimes + "bad:i1 = DOUBTS @ownWritten, l, true at asked; jump end; end:",
		"a life that may start anew": "a:i1 = ult x, 4" + sometimes + "clear @ownWritten; jump end; end:; " +
			"bad:i1 = DOUBTS @ownWritten, l, true at asked",
		"writes of different elements": "to:i64 = mul l, 4" + sometimes + `bad:i1 = WRITES @tile, to, true at asked
			jump last; end:; next:i64 = add to, 4; w:i1 = WRITES @tile, next, true; jump last; last:`,
		"a twin after the ways have met": sometimes +
			"bad:i1 = WRITES @tile, l, true at asked; jump end; end:; " +
			"barrier 1; w:i1 = WRITES @tile, l, true; jump last; last:",
		"memory that the groups share": "to:i64 = mul l, 4; bad:i1 = WRITES @out, to, true at asked",
		"a plain write after an atomic one": "a:i1 = mayrace[read write atomic local size 4] @tile, 0, true" +
			sometimes + "bad:i1 = WRITES @tile, 0, true at asked; jump end; end:",
		"an offset from a branch": "to:i64 = mul l, 4" + sometimes +
			"jump end; end:; chosen:i64 = phi entry: to, on: 0; bad:i1 = WRITES @tile, chosen, true at asked",
		"an argument that has several values": "n:i64 = read @argument, 0, true; to:i64 = mul l, n; " +
			"bad:i1 = WRITES @tile, to, true at asked",
		"an offset from an address": "p:i64 = info[address] @out; bad:i1 = WRITES @tile, p, true at asked",
		"an offset from a float": "f:f64 = read @in, 16, true; n:i64 = bitcast f; " +
			"bad:i1 = WRITES @tile, n, true at asked",
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+body)
			r.expect(t, r.AfterRehearsal(r.launch, r.rangeTo(setArgument(8)), make([]bool, len(r.f.Objects))), givesTrue)
		})
	}
}

func TestPrecedentNeedsAllThatDecidesTheAccesses(t *testing.T) {
	const access = "; bad:i1 = WRITES @out, to, true"
	const fromInput = "to:i64 = read @in, word, true" + access
	for name, test := range map[string]struct {
		body    string
		aliased int  // an object that shares its memory with another
		holds   bool // there is a precedent, which depends on @in
	}{
		"an input": {body: fromInput, holds: true},
		"a branch on an input": {holds: true, body: `a:i1 = ult x, 4; branch a, one, join
			one:; jump join
			join:; to:i64 = phi entry: word, one: 0` + access},
		"an input that the kernel writes": {body: "write @in, word, true, g; " + fromInput},
		"a shadow":                        {body: "to:i64 = read @outStamps, word, true" + access},
		"an address":                      {body: "to:i64 = info[address] @in" + access},
		"an object found by its address":  {body: "found:obj = find x; to:i64 = info[size] found" + access},
		"a counter in local memory":       {body: "to:i64 = update[add] @tile, 0, true, 4, 0" + access},
		"an aliased output":               {body: fromInput, aliased: outObject},
		"an aliased input":                {body: fromInput, aliased: inObject},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, declarations+test.body)
			r.launch.Objects[test.aliased].Fields[ir.FieldFamily] = uint64(test.aliased)
			got := r.Precedent(r.launch, r.Prove(r.launch))
			if (got != nil) != test.holds || test.holds && !slices.Equal(got.inputs, []int{inObject}) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTwinsAreRehearsedAsOneAccess(t *testing.T) {
	const ways = `late:i1 = eq x, 1; branch late, mid, other; mid:; early:i1 = eq y, 1; branch early, one, %s
		one:; a:i64 = mul l, 4; w:i1 = WRITES @tile, a, true; jump end
		other:; b:i64 = mul l, 4; v:i1 = WRITES @tile, b, true; jump end
		end:; r:i1 = READS @tile, 0, true`
	for otherwise, want := range map[string]bool{"other": true, "end": false} {
		r := newTrial(t, declarations+fmt.Sprintf(ways, otherwise))
		if got := r.Prove(r.launch).Rehearsable; got != want {
			t.Errorf("with a way to %s, rehearsable is %v", otherwise, got)
		}
	}
}
