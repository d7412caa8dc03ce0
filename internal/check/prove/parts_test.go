package prove

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/dev/testshort"
)

// indexed completes a case that computes the 32-bit index i from the 32-bit id t, with a write of that element.
func indexed(body string) string {
	return declarations + "t:i32 = trunc g; n:i32 = read @in, 0, true\n" + body +
		"\nwide:i64 = sext i; to:i64 = mul wide, 4; bad:i1 = WRITES @out, to, true at asked\n"
}

// striding puts a case in a loop whose counter k starts at the id, and whose end nothing is known of.
func striding(step int, body string) string {
	return indexed(`jump head; head:; k:i32 = phi entry: t, body: next; more:i1 = ult k, n; branch more, body, end
		body:; `+body) + fmt.Sprintf("next:i32 = add k, %d; jump head; end:", step)
}

func TestIndexesThatAreNotLinear(t *testing.T) {
	const split = "s:i32 = add t, 3; low:i32 = urem s, 2; rest:i32 = udiv s, 2; middle:i32 = urem rest, 3; " +
		"high:i32 = udiv s, 6; a:i32 = mul low, 64; b:i32 = mul middle, 16; ab:i32 = add a, b; "
	const twoWays = "; branch c, one, join; one:; jump join; join:; i:i32 = phi entry: 0, one: t"
	bySubtraction := func(factor int) string {
		return fmt.Sprintf(`s:i32 = add t, 1; q:i32 = sdiv s, 3; p:i32 = mul q, %d; r:i32 = sub s, p
			half:i32 = sdiv r, 2; odd:i32 = srem r, 2; a:i32 = mul q, 4; b:i32 = mul odd, 2
			ab:i32 = add a, b; i:i32 = add ab, half`, factor)
	}
	for name, c := range map[string]struct {
		text   string
		proved bool
	}{
		"a sum that may wrap":          {indexed("i:i32 = add t, n"), true},
		"a product that wraps":         {indexed("i:i32 = mul t, 0x40000001"), true},
		"a product that wraps to zero": {indexed("i:i32 = mul t, 0x40000000"), false},
		"a counter that may wrap":      {striding(8, "i:i32 = add k, 0"), true},
		"one that may wrap to another": {striding(12, "i:i32 = add k, 0"), false},
		"a ring":                       {indexed("s:i32 = add t, n; i:i32 = and s, 7"), true},
		"a ring that is too small":     {indexed("s:i32 = add t, n; i:i32 = and s, 3"), false},
		"a coprime stride":             {indexed("s:i32 = mul t, 4; i:i32 = urem s, 9"), true},
		"a stride with a common part":  {indexed("s:i32 = mul t, 6; i:i32 = urem s, 9"), false},
		"flipped bits":                 {indexed("m:i32 = and n, 63; i:i32 = xor t, m"), true},
		"bits that the id flips":       {indexed("m:i32 = and t, 1; i:i32 = xor t, m"), false},
		"a remainder of flipped bits": {
			indexed("u:i32 = add t, 4; m:i32 = and n, 63; s:i32 = xor u, m; i:i32 = urem s, 9"), false,
		},
		"a remainder by subtraction":   {indexed(bySubtraction(3)), true},
		"what is no remainder":         {indexed(bySubtraction(1)), false},
		"a clamp that changes nothing": {indexed("i:i32 = smin t, 7"), true},
		"a clamp from above":           {indexed("i:i32 = smin t, 6"), false},
		"a clamp from below":           {indexed("i:i32 = smax t, 1"), false},
		"a negative number is large":   {indexed("s:i32 = sub t, 8; i:i32 = umin s, 0"), false},
		"a choice that all make":       {indexed("c:i1 = slt t, 8; i:i32 = select c, t, 0"), true},
		"one that some make":           {indexed("c:i1 = slt t, 7; i:i32 = select c, t, 0"), false},
		"a way that all take":          {indexed("c:i1 = slt t, 8" + twoWays), true},
		"one that some take":           {indexed("c:i1 = slt t, 7" + twoWays), false},
		"three parts":                  {indexed(split + "i:i32 = add ab, high"), true},
		"two of three parts":           {indexed(split + "i:i32 = add a, high"), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, c.text)
			if proved := !r.LeavesPossibleRaces(r.Prove(r.launch)); proved != c.proved {
				t.Errorf("proved: %v\n%v", proved, r.f)
			}
		})
	}
}

// randomIndexes returns some operations that lead from k and n to v1, with the names of all values that they use and
// give. The function computes those values.
func randomIndexes(random *rand.Rand) (text string, names []string, compute func(k, n uint64) []uint64) {
	type operation struct {
		op   ir.Op
		x, y int // indexes of values, or y is negative for the constant
		by   uint64
	}
	ops := []ir.Op{
		ir.Add, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Mul, ir.Shl, ir.And, ir.Xor,
		ir.URem, ir.SRem, ir.UDiv, ir.SDiv, ir.LShr, ir.SMin, ir.UMax,
	}
	constants := []uint64{1, 2, 3, 4, 6, 7, 8, 9, 15, 16, 1 << 30, 1<<31 - 1, 1<<32 - 3}
	names = []string{"n", "k"}
	var list []operation
	var lines strings.Builder
	for left := 1 + random.IntN(7); left > 0; left-- {
		o := operation{ops[random.IntN(len(ops))], max(len(names)-1-random.IntN(3), 1), -1, 0}
		o.by = constants[random.IntN(len(constants))]
		second := fmt.Sprint(o.by)
		if (o.op == ir.Add || o.op == ir.Sub || o.op == ir.Xor) && random.IntN(3) > 0 {
			o.y = random.IntN(len(names))
			second = names[o.y]
		}
		name := fmt.Sprint("v", left)
		fmt.Fprintf(&lines, "%s:i32 = %v %s, %s\n", name, o.op, names[o.x], second)
		names = append(names, name)
		list = append(list, o)
	}
	return lines.String(), names, func(k, n uint64) []uint64 {
		values := []uint64{n, k}
		for _, o := range list {
			y := o.by
			if o.y >= 0 {
				y = values[o.y]
			}
			values = append(values, ir.Evaluator(o.op, ir.I32, ir.I32)(values[o.x], y, 0))
		}
		return values
	}
}

// An indexPair is where a work-item writes and reads in one round of a loop.
type indexPair struct{ id, written, read uint64 }

func haveRace(accesses []indexPair) bool {
	return slices.ContainsFunc(accesses, func(x indexPair) bool {
		return slices.ContainsFunc(accesses, func(y indexPair) bool {
			return x.id != y.id && (x.written == y.written || x.written == y.read)
		})
	})
}

// In each round of a loop, a work-item writes at one random index and reads at another. No race may be proved away that
// trying all work-items finds.
func TestRandomIndexesHideNoRace(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	proved := 0
	trials := testshort.AtMost(500, 3000)
	for range trials {
		text, names, compute := randomIndexes(random)
		step := uint64([]int{4, 8, 9, 16}[random.IntN(4)])
		end := step * uint64(1+random.IntN(3))
		read := max(len(names)-1-random.IntN(3), 1)
		text = indexed(fmt.Sprintf(`jump head; head:; k:i32 = phi entry: t, body: next; more:i1 = ult k, %d
			branch more, body, end; body:; %s
			j:i64 = sext %s; from:i64 = mul j, 4; r:i1 = READS @out, from, true; i:i32 = add v1, 0`,
			end, text, names[read]))
		r := newTrial(t, text+fmt.Sprintf("next:i32 = add k, %d; jump head; end:", step))
		if r.LeavesPossibleRaces(r.Prove(r.launch)) {
			continue
		}
		proved++
		for _, n := range []uint64{0, 1, 5, 14, 1<<31 - 3, 1<<32 - 2, uint64(random.Uint32())} {
			var accesses []indexPair
			for id := range r.launch.Grid.Global[0] {
				for k := id; k < end; k += step {
					values := compute(k, n)
					accesses = append(accesses, indexPair{id, values[len(values)-1], values[read]})
				}
			}
			if haveRace(accesses) {
				t.Fatalf("with n = %d, a race is proved away in\n%v", n, r.f)
			}
		}
	}
	if proved < trials/20 {
		t.Errorf("only %d indexes are proved", proved)
	}
}
