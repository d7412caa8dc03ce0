package builtins_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// An integer is an integer type of OpenCL C.
type integer struct {
	name   string
	bits   uint
	signed bool
}

var integers = []integer{
	{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
	{"int", 32, true}, {"uint", 32, false}, {"long", 64, true}, {"ulong", 64, false},
}

func (i integer) mask() uint64 { return math.MaxUint64 >> (64 - i.bits) }

func (i integer) value(bits uint64) *big.Int {
	if i.signed {
		return big.NewInt(int64(bits<<(64-i.bits)) >> (64 - i.bits))
	}
	return new(big.Int).SetUint64(bits & i.mask())
}

func (i integer) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(i.mask())).Uint64()
}

func (i integer) saturate(x *big.Int) *big.Int {
	least, greatest := i.value(0), i.value(i.mask())
	if i.signed {
		least, greatest = i.value(i.mask()/2+1), i.value(i.mask()/2)
	}
	return slices.SortedFunc(slices.Values([]*big.Int{least, x, greatest}), (*big.Int).Cmp)[1]
}

// arguments returns all triples of the values at the ends of the range, and random ones of every magnitude.
func (i integer) arguments() (rows [][3]uint64) {
	ends := []uint64{0, 1, 2, i.mask() / 2, i.mask()/2 + 1, i.mask() - 1, i.mask()}
	for n := range len(ends) * len(ends) * len(ends) {
		rows = append(rows, [3]uint64{ends[n%7], ends[n/7%7], ends[n/49]})
	}
	random := rand.New(rand.NewPCG(3, 4))
	draw := func() uint64 { return uint64(int64(random.Uint64())>>random.IntN(64)) & i.mask() }
	for range 500 {
		rows = append(rows, [3]uint64{draw(), draw(), draw()})
	}
	return rows
}

func sum(x, y *big.Int) *big.Int     { return new(big.Int).Add(x, y) }
func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }

var integerFunctions = map[string]func(i integer, x, y, z *big.Int) *big.Int{
	"abs(x)":           func(_ integer, x, _, _ *big.Int) *big.Int { return x.Abs(x) },
	"abs_diff(x, y)":   func(_ integer, x, y, _ *big.Int) *big.Int { return x.Abs(x.Sub(x, y)) },
	"add_sat(x, y)":    func(i integer, x, y, _ *big.Int) *big.Int { return i.saturate(sum(x, y)) },
	"sub_sat(x, y)":    func(i integer, x, y, _ *big.Int) *big.Int { return i.saturate(x.Sub(x, y)) },
	"hadd(x, y)":       func(_ integer, x, y, _ *big.Int) *big.Int { return x.Rsh(sum(x, y), 1) },
	"rhadd(x, y)":      func(_ integer, x, y, _ *big.Int) *big.Int { return x.Rsh(sum(sum(x, y), big.NewInt(1)), 1) },
	"mul_hi(x, y)":     func(i integer, x, y, _ *big.Int) *big.Int { return x.Rsh(product(x, y), i.bits) },
	"mad_hi(x, y, z)":  func(i integer, x, y, z *big.Int) *big.Int { return sum(x.Rsh(product(x, y), i.bits), z) },
	"mad_sat(x, y, z)": func(i integer, x, y, z *big.Int) *big.Int { return i.saturate(sum(product(x, y), z)) },
	"max(x, y)":        func(_ integer, x, y, _ *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) },
}

func compareBits(t *testing.T, e expression, rows [][3]uint64, got []uint64, want func(row [3]uint64) uint64) {
	t.Helper()
	for i, row := range rows {
		if got[i] != want(row) {
			t.Errorf("%s of %s %#x: got %#x, want %#x", e.text, e.x, row, got[i], want(row))
			return
		}
	}
}

// A trial is an expression, its arguments, and the bits that it must give.
type trial struct {
	expression
	rows [][3]uint64
	want func(row [3]uint64) uint64
}

func runTrials(t *testing.T, trials []trial) {
	t.Helper()
	var expressions []expression
	for _, trial := range trials {
		expressions = append(expressions, trial.expression)
	}
	for n, k := range loadExpressions(t, expressions) {
		compareBits(t, trials[n].expression, trials[n].rows, evaluate(t, k, trials[n].rows), trials[n].want)
	}
}

func TestIntegerFunctions(t *testing.T) {
	t.Parallel()
	var trials []trial
	for _, i := range integers {
		for _, text := range slices.Sorted(maps.Keys(integerFunctions)) {
			trials = append(trials, trial{expression{i.name, text, i.name, i.name, i.name}, i.arguments(), func(row [3]uint64) uint64 {
				return i.wrap(integerFunctions[text](i, i.value(row[0]), i.value(row[1]), i.value(row[2])))
			}})
		}
		for _, to := range integers {
			e := expression{result: to.name, text: fmt.Sprintf("convert_%s_sat(x)", to.name), x: i.name}
			trials = append(trials, trial{e, i.arguments(), func(row [3]uint64) uint64 { return to.wrap(to.saturate(i.value(row[0]))) }})
		}
	}
	runTrials(t, trials)
}
