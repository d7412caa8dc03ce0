package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/x448/float16"
)

var roundingModes = map[string]struct {
	mode      big.RoundingMode
	toInteger func(float64) float64
}{
	"_rte": {big.ToNearestEven, math.RoundToEven}, "_rtz": {big.ToZero, math.Trunc},
	"_rtp": {big.ToPositiveInf, math.Ceil}, "_rtn": {big.ToNegativeInf, math.Floor},
}

var half = format{
	"half", 11, -24,
	func(x float64) uint64 { return uint64(float16.Fromfloat32(float32(x)).Bits()) },
	func(bits uint64) float64 { return float64(float16.Frombits(uint16(bits)).Float32()) }, 0,
}

// roundAs returns the bits of the number of the format that a mode gives for x.
func (f format) roundAs(suffix string, x *big.Float) uint64 {
	rounded, _ := new(big.Float).SetPrec(uint(f.digits)).SetMode(roundingModes[suffix].mode).Set(x).Float64()
	if exact, _ := x.Float64(); math.Abs(exact) < math.Ldexp(1, f.leastPower+f.digits) {
		rounded = math.Ldexp(roundingModes[suffix].toInteger(math.Ldexp(exact, -f.leastPower)), f.leastPower)
	}
	bits, outwards := f.bits(rounded), roundingModes[suffix].toInteger(math.Copysign(0.75, rounded)) != 0
	if math.IsInf(f.value(bits), 0) && !x.IsInf() && !outwards {
		return bits - 1
	}
	return bits
}

// rows returns the format's arguments without NaNs, and numbers on either side of a tie between halves.
func (f format) rows() (rows [][3]uint64) {
	for _, pair := range f.arguments()[:4000] {
		if !math.IsNaN(pair[1]) {
			rows = append(rows, [3]uint64{f.bits(pair[1])})
		}
	}
	tie := f.bits(1 + 0x1p-11)
	return append(rows, [3]uint64{tie - 1}, [3]uint64{tie}, [3]uint64{tie + 1})
}

func TestConversionsRound(t *testing.T) {
	t.Parallel()
	var trials []trial
	for suffix, mode := range roundingModes {
		for _, i := range integers {
			for _, f := range append(formats, half) {
				e := expression{result: f.name, text: fmt.Sprintf("convert_%s%s(x)", f.name, suffix), x: i.name}
				trials = append(trials, trial{e, i.arguments(), func(row [3]uint64) uint64 {
					return f.roundAs(suffix, new(big.Float).SetInt(i.value(row[0])))
				}})
			}
			e := expression{result: i.name, text: fmt.Sprintf("convert_%s_sat%s(x)", i.name, suffix), x: "float"}
			trials = append(trials, trial{e, formats[0].rows(), func(row [3]uint64) uint64 {
				whole, _ := big.NewFloat(min(max(mode.toInteger(formats[0].value(row[0])), -1e30), 1e30)).Int(nil)
				return i.wrap(i.saturate(whole))
			}})
		}
		for _, pair := range [][2]format{{formats[1], formats[0]}, {formats[1], half}, {formats[0], half}} {
			from, to := pair[0], pair[1]
			e := expression{result: to.name, text: fmt.Sprintf("convert_%s%s(x)", to.name, suffix), x: from.name}
			if to.name == "half" {
				e.text = fmt.Sprintf("(vstore_half%s(x, 0, &r), r)", suffix)
			}
			trials = append(trials, trial{e, from.rows(), func(row [3]uint64) uint64 {
				return to.roundAs(suffix, big.NewFloat(from.value(row[0])))
			}})
		}
	}
	runTrials(t, trials)
}
