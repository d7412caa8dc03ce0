package builtins_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

var samples = flag.Int("samples", 4000, "random arguments for each mathematical function")

// An accuracy is a function's bound from the specification, and a reference that has about 50 correct bits.
type accuracy struct {
	text      string // y is an int where the text has "(int)y"
	ulps      float64
	reference func(x, y float64) float64
	// floatsOnly marks references that are too rough to judge doubles.
	floatsOnly bool
}

func of(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

func overPi(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return f(x, y) / math.Pi }
}

var accuracies = []accuracy{
	{"acos(x)", 4, acos, false}, {"acospi(x)", 5, overPi(acos), false},
	{"asin(x)", 4, asin, false}, {"asinpi(x)", 5, overPi(asin), false},
	{"atan(x)", 1.3, of(math.Atan), false}, // the specification allows 5, but programs compare it with their host's
	{"atanpi(x)", 5, overPi(of(math.Atan)), false},
	{"atan2(x, y)", 6, atan2, false}, {"atan2pi(x, y)", 6, overPi(atan2), false},
	{"acosh(x)", 4, of(math.Acosh), false}, {"asinh(x)", 4, of(math.Asinh), false}, {"atanh(x)", 5, of(math.Atanh), false},
	{"cbrt(x)", 2, of(math.Cbrt), false}, {"rsqrt(x)", 2, func(x, _ float64) float64 { return 1 / math.Sqrt(x) }, false},
	{"sin(x)", 4, of(math.Sin), true}, {"cos(x)", 4, of(math.Cos), true}, {"tan(x)", 5, of(math.Tan), true},
	{"sincos(x, &r)", 4, of(math.Sin), true}, {"(sincos(x, &r), r)", 4, of(math.Cos), true},
	{"sinpi(x)", 4, of(sinPi), false}, {"cospi(x)", 4, of(cosPi), false},
	{"tanpi(x)", 6, func(x, _ float64) float64 { return sinPi(x) / cosPi(x) }, false},
	{"sinh(x)", 4, hyperbolic(math.Sinh), false}, {"cosh(x)", 4, hyperbolic(math.Cosh), false}, {"tanh(x)", 5, of(math.Tanh), false},
	{"erf(x)", 16, of(math.Erf), false}, {"erfc(x)", 16, of(math.Erfc), false},
	{"exp(x)", 3, of(exp), false}, {"exp2(x)", 3, of(math.Exp2), false}, {"expm1(x)", 3, of(math.Expm1), false},
	{"exp10(x)", 3, of(exp10), false},
	{"log(x)", 3, of(log), false}, {"log1p(x)", 2, of(math.Log1p), false},
	{"log2(x)", 3, func(x, _ float64) float64 { return log(x) / math.Ln2 }, false},
	{"log10(x)", 3, func(x, _ float64) float64 { return log(x) / math.Ln10 }, false},
	{"pow(x, y)", 16, math.Pow, true}, {"pown(x, (int)y)", 16, math.Pow, true},
	{"powr(x, y)", 16, powr, true}, {"rootn(x, (int)y)", 16, rootn, true},
	{"hypot(x, y)", 4, math.Hypot, false}, {"tgamma(x)", 16, of(math.Gamma), true},
	{"length((T2)(x, y))", 3, length, false},

	{"fmod(x, y)", 0, math.Mod, false}, {"remainder(x, y)", 0, math.Remainder, false},
	{"remquo(x, y, &n)", 0, math.Remainder, false},
	{"ldexp(x, (int)y)", 0, func(x, y float64) float64 { return math.Ldexp(x, int(y)) }, false},
	{"logb(x)", 0, of(math.Logb), false}, {"round(x)", 0, of(math.Round), false},
	{"frexp(x, &n)", 0, func(x, _ float64) float64 { return first(math.Frexp(x)) }, false},
	{"(frexp(x, &n), n)", 0, func(x, _ float64) float64 { return float64(second(math.Frexp(x))) }, false},
	{"(T)(float)ilogb(x)", 0, ilogb, false},
	{"modf(x, &r)", 0, modf, false}, {"(modf(x, &r), r)", 0, of(math.Trunc), false},
	{"fdim(x, y)", 0, fdim, false}, {"copysign(x, y)", 0, math.Copysign, false},
	{"maxmag(x, y)", 0, maxmag, false},
}

func first[A, B any](a A, _ B) A  { return a }
func second[A, B any](_ A, b B) B { return b }

func asin(x, _ float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x, _ float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// Go's own functions slip at the ends of the range, where these take another way.

func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(math.Abs(y), x), y) }

func exp(x float64) float64 {
	if math.Abs(x) > 700 {
		return math.Exp(x/2) * math.Exp(x/2)
	}
	return math.Exp(x)
}

func exp10(x float64) float64 {
	const ln10Remainder = -2.1707562233822494e-16
	x = min(max(x, -400), 400)
	power := float64(x * math.Ln10)
	rough := exp(power)
	if math.IsInf(rough, 0) {
		return rough
	}
	return rough + rough*(math.FMA(x, math.Ln10, -power)+x*ln10Remainder)
}

func log(x float64) float64 {
	if x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func hyperbolic(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 {
		if half := math.Exp(math.Abs(x) / 2); math.Abs(x) > 700 {
			return math.Copysign(half/2*half, f(math.Copysign(1, x)))
		}
		return f(x)
	}
}

func sinPi(x float64) float64 {
	r := math.Remainder(x, 2)
	if r == math.Trunc(r) {
		return math.Copysign(0, x)
	}
	return math.Copysign(math.Sin(math.Pi*min(math.Abs(r), 1-math.Abs(r))), r)
}

func cosPi(x float64) float64 { return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2)))) }

func powr(x, y float64) float64 {
	if x < 0 || math.IsNaN(y*math.Log(x)) {
		return math.NaN()
	}
	return math.Pow(math.Abs(x), y)
}

func rootn(x, n float64) float64 {
	odd := int(n)%2 != 0
	if n == 0 || x < 0 && !odd {
		return math.NaN()
	}
	root := math.Pow(math.Abs(x), 1/n)
	if odd {
		return math.Copysign(root, x)
	}
	return root
}

func length(x, y float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	return math.Hypot(x, y)
}

func ilogb(x, _ float64) float64 { return float64(float32(math.Ilogb(x))) }

func modf(x, _ float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

func fdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func maxmag(x, y float64) float64 {
	if math.Abs(y) > math.Abs(x) || math.IsNaN(x) || math.Abs(y) == math.Abs(x) && y > x {
		return y
	}
	return x
}

// A format is float or double, seen through float64.
type format struct {
	name               string
	digits, leastPower int
	bits               func(float64) uint64
	value              func(uint64) float64
	slack              float64 // in ulps, for the reference's own error
}

var formats = []format{
	{
		"float", 24, -149,
		func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) },
		func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }, 0,
	},
	{"double", 53, -1074, math.Float64bits, math.Float64frombits, 2},
}

func (f format) round(x float64) float64 { return f.value(f.bits(x)) }

// distance returns the error in units in the last place. Zeros must have the right sign.
func (f format) distance(got, want float64) float64 {
	switch rounded := f.round(want); {
	case math.IsNaN(got) && math.IsNaN(want), f.bits(got) == f.bits(rounded):
		return 0
	case math.IsNaN(got), math.IsNaN(want), math.IsInf(want, 0), got == 0 && want == 0:
		return math.Inf(1)
	}
	return math.Abs(got-want) / math.Ldexp(1, max(second(math.Frexp(cmp.Or(want, 0x1p-1074)))-f.digits, f.leastPower))
}

// arguments returns every pair of special values, and random ones: any bits, moderate numbers, and numbers near 1.
func (f format) arguments() (pairs [][2]float64) {
	var special []float64
	for _, x := range []float64{
		0, 0.25, 0.5, 1, 1.5, 2, 3, 10, 88.5, 89.3, 103, 127.9, 140, 709.7, 710.3, 740, 1050, 65536, 65537, 0x1p23 + 1, 1e22,
		math.Pi / 2, math.Pi, 0x1.f37c8ap+95, // the float that is nearest to a multiple of π/2
		f.value(1), f.value(0x7654), f.value(f.bits(math.Inf(1)) - 1), math.Inf(1),
	} {
		special = append(special, f.round(x), -f.round(x))
	}
	special = append(special, math.NaN())
	for _, x := range special {
		for _, y := range special {
			pairs = append(pairs, [2]float64{x, y})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() float64 {
		moderate := math.Ldexp(random.NormFloat64(), random.IntN(16)-7)
		return f.round([]float64{f.value(random.Uint64()), moderate, moderate, 1 + moderate/1024}[random.IntN(4)])
	}
	for range *samples {
		pairs = append(pairs, [2]float64{draw(), draw()})
	}
	return pairs
}

func TestAccuracy(t *testing.T) {
	t.Parallel()
	for _, f := range formats {
		var expressions []expression
		for _, a := range accuracies {
			expressions = append(expressions, expression{f.name, strings.ReplaceAll(a.text, "T", f.name), f.name, f.name, ""})
		}
		kernels := loadExpressions(t, expressions)
		for i, a := range accuracies {
			if a.floatsOnly && f.name == "double" {
				continue
			}
			t.Run(f.name+"/"+a.text, func(t *testing.T) {
				pairs := f.arguments()
				rows := make([][3]uint64, len(pairs))
				for j := range pairs {
					if strings.Contains(a.text, "(int)y") {
						pairs[j][1] = float64(int32(f.bits(pairs[j][1])%4099-2049) >> (j % 10))
					}
					rows[j] = [3]uint64{f.bits(pairs[j][0]), f.bits(pairs[j][1])}
				}
				f.judge(t, a, pairs, evaluate(t, kernels[i], rows))
			})
		}
	}
}

func (f format) judge(t *testing.T, a accuracy, pairs [][2]float64, results []uint64) {
	t.Helper()
	worst, at := 0.0, 0
	for j, pair := range pairs {
		if distance := f.distance(f.value(results[j]), a.reference(pair[0], pair[1])); distance > worst {
			worst, at = distance, j
		}
	}
	x, y := pairs[at][0], pairs[at][1]
	t.Logf("%.2f ulps at x = %v, y = %v: got %v, want %v", worst, x, y, f.value(results[at]), a.reference(x, y))
	if worst > a.ulps+min(a.ulps, f.slack) {
		t.Errorf("the bound is %v ulps", a.ulps)
	}
}
