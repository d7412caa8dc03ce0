// Package latitude makes a kernel use the freedom that OpenCL leaves to an implementation's arithmetic.
//
// Each operation that need not be exact gets an error as large as the specification allows, in a direction that a seed
// decides. What several seeds do to a result shows how far it may legitimately vary, through cancellation, loops and
// branches alike. This is Monte Carlo arithmetic (Parker, 1997), applied only where implementations may differ.
package latitude

import (
	"encoding/binary"
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// Rules say what an implementation may do beyond the bounds of the built-in functions.
type Rules struct {
	Contract    bool // fuse any multiplication with an addition
	Reassociate bool // and use the less exact built-in functions
	FiniteOnly  bool // give anything for an infinity or a NaN
	Flush       bool // denormal floats to zero

	NormalisedCoordinates, LinearFilter bool // of some sampler
}

// An Extent says how much latitude a kernel has.
type Extent uint8

// The extents.
const (
	None    Extent = iota
	Corners        // only for some unusual operands
	Inexact
)

// Apply changes a kernel in pointer form, whose built-in functions are still calls.
// The kernel gets one more parameter, for the value of Seed.
func Apply(k *ir.Kernel, rules Rules) Extent {
	param := &ir.Param{Index: len(k.Params), Name: "seed", Size: 8}
	k.Params = append(k.Params, param)
	p := &pass{Rules: rules, seed: &ir.Object{Name: param.Name, Space: ir.Constant, Size: param.Size, Align: 4, Param: param}}
	for functions, i := []*ir.Function{k.Entry}, 0; i < len(functions); i++ {
		functions[i].Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if callee, ok := v.Aux.(*ir.Function); ok && len(callee.Blocks) > 0 && !slices.Contains(functions, callee) {
				functions = append(functions, callee)
			}
			p.Builder = b
			return p.visit(v)
		})
	}
	return p.extent
}

// The bits of a seed that choose a kind of run.
const (
	// biasedRun gives the errors of one operation all one direction, as those of an approximation may have.
	biasedRun = 1 << iota
	flushingRun
)

// Seed returns the last argument for a run. After the first few the errors are four times as large,
// so that a result on the edge of a threshold is soon pushed over it.
func Seed(run int) []byte {
	gain := float32(1)
	if run >= 4 {
		gain = 4
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(run)), math.Float32bits(gain))
}

type pass struct {
	Rules
	*ir.Builder
	seed   *ir.Object
	sites  uint64
	extent Extent
}

// A slack is an error bound.
type slack struct {
	ulps, absolute float64
	// systematic errors may add up over a loop, where those of rounding mostly cancel.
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
			v.Args[0] = p.Select(exact, x, p.nudge(x, slack{ulps: halfULP}))
		}
		return v
	case ir.FEq, ir.FLt, ir.FLe, ir.FConv:
		p.flushArgs(v)
		return v
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FMA, ir.Sqrt:
		p.flushArgs(v)
		return p.abnormal(p.arithmetic(v))
	}
	return v
}

// halfULP is a half's unit in the last place, in those of a float.
const halfULP = 1 << 13

func (p *pass) arithmetic(v *ir.Value) *ir.Value {
	x, rounding := v.Args, slack{ulps: 1, systematic: p.Reassociate}
	switch {
	case v.Op == ir.FMA && p.Reassociate:
		return p.looseSum(ir.FAdd, p.nudge(p.Op(ir.FMul, x[0], x[1]), rounding), x[2])
	case v.Op == ir.FMA:
		// An error of a whole unit in the product lies beyond both the fused result and the other.
		product := p.Op(ir.FMul, x[0], x[1])
		fused, unfused := p.Op(ir.FMA, x...), p.Op(ir.FAdd, p.nudge(product, rounding), x[2])
		return p.Select(p.isProduct(product, x[0], x[1]), fused, unfused)
	case v.Op == ir.FMul && (p.Contract || p.Reassociate):
		product := p.Op(ir.FMul, x...)
		return p.Select(p.isProduct(product, x[0], x[1]), product, p.nudge(product, rounding))
	case (v.Op == ir.FAdd || v.Op == ir.FSub) && p.Reassociate:
		return p.looseSum(v.Op, x[0], x[1])
	case (v.Op == ir.FDiv || v.Op == ir.Sqrt) && (v.Type == ir.F32 || p.Reassociate):
		return p.nudge(p.Op(v.Op, x...), slack{ulps: 3, systematic: true})
	}
	return p.Op(v.Op, x...)
}

// isProduct tests whether a product is exact.
func (p *pass) isProduct(product, x, y *ir.Value) *ir.Value {
	return p.Op(ir.FEq, p.Op(ir.FMA, x, y, p.Op(ir.FNeg, product)), p.real(product, 0))
}

// looseSum has an error in the last place of its operands, which in another order may meet other terms first.
func (p *pass) looseSum(op ir.Op, x, y *ir.Value) *ir.Value {
	rounding := slack{ulps: 1, systematic: true}
	return p.Op(op, p.nudge(x, rounding), p.nudge(y, rounding))
}

func (p *pass) real(like *ir.Value, x float64) *ir.Value { return emit.Real(p.Builder, like.Type, x) }

func (p *pass) readSeed(offset uint64, t ir.Type) *ir.Value {
	p.extent = max(p.extent, Corners)
	return emit.LoadLanes(p.Builder, p.Offset(p.EmitAux(ir.Addr, ir.Ptr, p.seed), offset), ir.Extent{Align: 4, Space: ir.Constant}, t, 1)[0]
}

func (p *pass) runIs(kind uint64) *ir.Value {
	return p.OpConst(ir.Ne, p.OpConst(ir.And, p.readSeed(0, ir.I32), kind), 0)
}

// coin is a hash of the seed, the place and x. Like a real device, it gives the same operands the same error.
func (p *pass) coin(x *ir.Value, systematic bool) *ir.Value {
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

// limits gives the unit in the last place of 1, and the least normal number.
var limits = map[ir.Type]struct{ ulp, least float64 }{ir.F32: {0x1p-23, 0x1p-126}, ir.F64: {0x1p-52, 0x1p-1022}}

func (p *pass) isFinite(x *ir.Value) *ir.Value {
	return p.Op(ir.FLt, p.Op(ir.FAbs, x), p.real(x, math.Inf(1)))
}

// nudge moves a finite number by its slack, up or down.
func (p *pass) nudge(x *ir.Value, s slack) *ir.Value {
	p.extent = Inexact
	limit, zero := limits[x.Type], p.real(x, 0)
	size := p.Select(p.Op(ir.FEq, x, zero), zero, p.Op(ir.FMax, p.Op(ir.FAbs, x), p.real(x, limit.least)))
	step := p.Op(ir.FMA, size, p.real(x, s.ulps*limit.ulp), p.real(x, s.absolute))
	step = p.Op(ir.FMul, step, emit.Widen(p.Builder, p.readSeed(4, ir.F32), x.Type))
	moved := p.Op(ir.FAdd, x, p.Select(p.coin(x, s.systematic), step, p.Op(ir.FNeg, step)))
	return p.Select(p.Op(ir.And, p.isFinite(x), p.Op(ir.FLt, zero, step)), moved, x)
}

func (p *pass) flushArgs(v *ir.Value) {
	for i, arg := range v.Args {
		v.Args[i] = p.flush(arg)
	}
}

func (p *pass) flush(x *ir.Value) *ir.Value {
	if !p.Flush || !x.Type.IsFloat() {
		return x
	}
	tiny := p.Op(ir.FLt, p.Op(ir.FAbs, x), p.real(x, limits[x.Type].least))
	return p.Select(p.Op(ir.And, tiny, p.runIs(flushingRun)), emit.CopySign(p.Builder, p.real(x, 0), x), x)
}

// abnormal does what the rules allow to a result that is no normal number.
func (p *pass) abnormal(x *ir.Value) *ir.Value {
	if x = p.flush(x); p.FiniteOnly {
		return p.Select(p.Op(ir.Or, p.isFinite(x), p.coin(x, true)), x, p.real(x, 1))
	}
	return x
}
