// Package perturb rewrites a kernel so that it makes the rounding errors that OpenCL allows an implementation to make.
// 'clinic compare' runs the rewritten kernel to tell whether a driver's result differs from clinic's by no more than
// those errors can explain.
//
// Each operation that need not be exact gets an error as large as the specification allows, in a direction that a seed
// decides. For example, exp(x) is moved up or down by 3 units in the last place. The results of runs with several seeds
// show how far a result may legitimately vary, also where errors grow through cancellation, loops and branches. This is
// Monte Carlo arithmetic (Parker, 1997), applied only where implementations may differ.
package perturb

import (
	"encoding/binary"
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// Options say what an implementation may do, in addition to making the errors that built-in functions are allowed.
type Options struct {
	Contract    bool // it may fuse any multiplication with an addition
	Reassociate bool // it may reorder arithmetic, and use less exact built-in functions
	FiniteOnly  bool // it may give any value in place of an infinity or a NaN
	Flush       bool // it may flush denormal numbers to zero

	// These say whether any sampler of the kernel has normalised coordinates, or a linear filter.
	NormalisedCoordinates, LinearFilter bool
}

// A Variation says how far a kernel's results may differ between implementations.
type Variation uint8

// The degrees of variation.
const (
	Exact     Variation = iota // every implementation must give the same results
	EdgeCases                  // they may differ only for unusual operands, such as denormals or a clamp's reversed bounds
	Inexact                    // some operation has a rounding error that may differ
)

// Rewrite rewrites a kernel in pointer form, whose built-in functions are still calls, and returns how far its results
// may vary. The kernel gets one more parameter, which takes the value of Seed.
func Rewrite(k *ir.Kernel, options Options) Variation {
	param := &ir.Param{Index: len(k.Params), Name: "seed", Size: 8}
	k.Params = append(k.Params, param)
	seed := &ir.Object{Name: param.Name, Space: ir.Constant, Size: param.Size, Align: 4, Param: param}
	p := &pass{Options: options, seed: seed}
	functions := []*ir.Function{k.Entry} // grows as calls are found
	for i := 0; i < len(functions); i++ {
		functions[i].Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if callee, ok := v.Aux.(*ir.Function); ok && len(callee.Blocks) > 0 && !slices.Contains(functions, callee) {
				functions = append(functions, callee)
			}
			p.Builder = b
			return p.visit(v)
		})
	}
	return p.variation
}

// The bits of a seed that choose a kind of run.
const (
	// biasedRun makes all errors of one operation go in the same direction, as those of an approximation may.
	biasedRun = 1 << iota
	// flushingRun flushes denormal numbers to zero, if the options allow it.
	flushingRun
)

// Seed returns the kernel's last argument for a run, counted from 0. It holds the run's number and a factor for the
// errors. After the first four runs that factor is 4, so that a result which is close to a threshold soon crosses it.
func Seed(run int) []byte {
	gain := float32(1)
	if run >= 4 {
		gain = 4
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(run)), math.Float32bits(gain))
}

type pass struct {
	Options
	*ir.Builder
	seed      *ir.Object
	sites     uint64 // counts the places that draw a random bit, so that each gets different ones
	variation Variation
}

// An errorBound is the size of an error: a number of units in the last place, plus an absolute part.
type errorBound struct {
	ulps, absolute float64
	// systematic says that the error may have the same sign every time, and so add up over a loop. Those of rounding
	// mostly cancel.
	systematic bool
}

func (p *pass) visit(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Call:
		return p.call(v)
	case ir.Extract:
		return p.result(v)
	case ir.FloatToHalf: // a compiler may keep more precision between operations on halves
		if x := v.Args[0]; x.Type == ir.F32 {
			exact := p.Op(ir.FEq, emit.Widen(p.Builder, p.Emit(ir.FloatToHalf, ir.I16, x), ir.F32), x)
			v.Args[0] = p.Select(exact, x, p.perturb(x, errorBound{ulps: halfULP}))
		}
		return v
	case ir.FEq, ir.FLt, ir.FLe, ir.FConv:
		p.flushArgs(v)
		return v
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FMA, ir.Sqrt:
		p.flushArgs(v)
		return p.varySpecialValues(p.arithmetic(v))
	}
	return v
}

// halfULP is the unit in the last place of a half, measured in those of a float.
const halfULP = 1 << 13

// arithmetic returns the result of a basic floating-point operation, with the error that the options allow it.
func (p *pass) arithmetic(v *ir.Value) *ir.Value {
	x := v.Args
	rounding := errorBound{ulps: 1, systematic: p.Reassociate}
	switch {
	case v.Op == ir.FMA && p.Reassociate:
		return p.reorderedSum(ir.FAdd, p.perturb(p.Op(ir.FMul, x[0], x[1]), rounding), x[2])
	case v.Op == ir.FMA:
		// An implementation may or may not round the product. An error of a whole unit in the product covers both.
		product := p.Op(ir.FMul, x[0], x[1])
		fused := p.Op(ir.FMA, x...)
		unfused := p.Op(ir.FAdd, p.perturb(product, rounding), x[2])
		return p.Select(p.isExactProduct(product, x[0], x[1]), fused, unfused)
	case v.Op == ir.FMul && (p.Contract || p.Reassociate):
		product := p.Op(ir.FMul, x...)
		return p.Select(p.isExactProduct(product, x[0], x[1]), product, p.perturb(product, rounding))
	case (v.Op == ir.FAdd || v.Op == ir.FSub) && p.Reassociate:
		return p.reorderedSum(v.Op, x[0], x[1])
	case (v.Op == ir.FDiv || v.Op == ir.Sqrt) && (v.Type == ir.F32 || p.Reassociate):
		return p.perturb(p.Op(v.Op, x...), errorBound{ulps: 3, systematic: true})
	}
	return p.Op(v.Op, x...)
}

// isExactProduct tests whether product, the rounded result of x * y, is exact.
func (p *pass) isExactProduct(product, x, y *ir.Value) *ir.Value {
	return p.Op(ir.FEq, p.Op(ir.FMA, x, y, p.Op(ir.FNeg, product)), p.real(product, 0))
}

// reorderedSum adds or subtracts with an error in the last place of each operand. That stands for summing in another
// order, in which the operands would first be rounded with other terms.
func (p *pass) reorderedSum(op ir.Op, x, y *ir.Value) *ir.Value {
	rounding := errorBound{ulps: 1, systematic: true}
	return p.Op(op, p.perturb(x, rounding), p.perturb(y, rounding))
}

func (p *pass) real(like *ir.Value, x float64) *ir.Value { return emit.Real(p.Builder, like.Type, x) }

// readSeed loads one of the two words that Seed makes.
func (p *pass) readSeed(offset uint64, t ir.Type) *ir.Value {
	p.variation = max(p.variation, EdgeCases)
	pointer := p.Offset(p.EmitAux(ir.Addr, ir.Ptr, p.seed), offset)
	return emit.LoadLanes(p.Builder, pointer, ir.Extent{Align: 4, Space: ir.Constant}, t, 1)[0]
}

func (p *pass) runIs(kind uint64) *ir.Value {
	return p.OpConst(ir.Ne, p.OpConst(ir.And, p.readSeed(0, ir.I32), kind), 0)
}

// randomBit returns one bit of a hash of the seed, the place in the code and x. So, as on a real device, the same
// operands get the same error. For a systematic error in a biased run, x is left out.
func (p *pass) randomBit(x *ir.Value, systematic bool) *ir.Value {
	data := p.Resize(emit.Bits(p.Builder, x), ir.I32, ir.ZExt)
	if systematic {
		data = p.Select(p.runIs(biasedRun), p.Const(ir.I32, 0), data)
	}
	p.sites++
	hash := p.Op(ir.Xor, data, p.OpConst(ir.Mul, p.OpConst(ir.Add, p.readSeed(0, ir.I32), p.sites<<12), 0x9e3779b1))
	for _, factor := range []uint64{0x85ebca6b, 0xc2b2ae35} {
		hash = p.OpConst(ir.Mul, p.Op(ir.Xor, hash, p.OpConst(ir.LShr, hash, 15)), factor)
	}
	return emit.IsNegative(p.Builder, hash)
}

// limits gives for each floating-point type the unit in the last place of 1, and the least normal number.
var limits = map[ir.Type]struct{ ulp, least float64 }{ir.F32: {0x1p-23, 0x1p-126}, ir.F64: {0x1p-52, 0x1p-1022}}

// perturb moves a finite number up or down, at random, by the size of an error bound.
func (p *pass) perturb(x *ir.Value, s errorBound) *ir.Value {
	p.variation = Inexact
	limit := limits[x.Type]
	zero := p.real(x, 0)
	size := p.Select(p.Op(ir.FEq, x, zero), zero, p.Op(ir.FMax, p.Op(ir.FAbs, x), p.real(x, limit.least)))
	step := p.Op(ir.FMA, size, p.real(x, s.ulps*limit.ulp), p.real(x, s.absolute))
	step = p.Op(ir.FMul, step, emit.Widen(p.Builder, p.readSeed(4, ir.F32), x.Type))
	moved := p.Op(ir.FAdd, x, p.Select(p.randomBit(x, s.systematic), step, p.Op(ir.FNeg, step)))
	return p.Select(p.Op(ir.And, emit.IsFinite(p.Builder, x), p.Op(ir.FLt, zero, step)), moved, x)
}

func (p *pass) flushArgs(v *ir.Value) {
	for i, arg := range v.Args {
		v.Args[i] = p.flush(arg)
	}
}

// flush turns a denormal number into zero, in the runs that do so.
func (p *pass) flush(x *ir.Value) *ir.Value {
	if !p.Flush || !x.Type.IsFloat() {
		return x
	}
	tiny := p.Op(ir.FLt, p.Op(ir.FAbs, x), p.real(x, limits[x.Type].least))
	return p.Select(p.Op(ir.And, tiny, p.runIs(flushingRun)), emit.CopySign(p.Builder, p.real(x, 0), x), x)
}

// varySpecialValues applies the options for denormal numbers, infinities and NaNs to a result.
func (p *pass) varySpecialValues(x *ir.Value) *ir.Value {
	x = p.flush(x)
	if p.FiniteOnly {
		return p.Select(p.Op(ir.Or, emit.IsFinite(p.Builder, x), p.randomBit(x, true)), x, p.real(x, 1))
	}
	return x
}
