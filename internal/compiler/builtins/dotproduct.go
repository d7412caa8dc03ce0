package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// dotProductRules returns the rules for the functions of cl_khr_integer_dot_product. That extension also overloads dot,
// whose rule is among those of the geometric functions.
func dotProductRules() map[string]rule {
	table := map[string]rule{"dot_acc_sat": {"iii", dotOfIntegers}}
	for suffix, signed := range map[string][2]bool{
		"uu_uint": {false, false}, "ss_int": {true, true}, "us_int": {false, true}, "su_int": {true, false},
	} {
		packed := func(c *call) scalars { return c.sumOfProducts(c.bytesOf(0), c.bytesOf(1), signed) }
		table["dot_4x8packed_"+suffix] = rule{"ii", packed}
		table["dot_acc_sat_4x8packed_"+suffix] = rule{"iii", packed}
	}
	return table
}

func dotOfIntegers(c *call) scalars {
	return c.sumOfProducts(c.args[0], c.args[1], [2]bool{c.params[0].signed, c.params[1].signed})
}

// bytesOf takes an argument of 32 bits apart.
func (c *call) bytesOf(argument int) (bytes scalars) {
	for shift := uint64(0); shift < 32; shift += 8 {
		bytes = append(bytes, c.b.Resize(c.b.OpConst(ir.LShr, c.args[argument][0], shift), ir.I8, ir.ZExt))
	}
	return bytes
}

// sumOfProducts multiplies two vectors of small integers. If the call has a third argument, it adds that with saturation.
func (c *call) sumOfProducts(x, y scalars, signed [2]bool) scalars {
	b, t := c.b, c.results[0]
	sum := b.Const(t, 0)
	for i := range x {
		product := b.Op(ir.Mul, b.Resize(x[i], t, emit.Extension(signed[0])), b.Resize(y[i], t, emit.Extension(signed[1])))
		sum = b.Op(ir.Add, sum, product)
	}
	if len(c.args) > 2 {
		sum = emit.Saturate(b, ir.Add, signed[0] || signed[1], sum, c.args[2][0])
	}
	return scalars{sum}
}
