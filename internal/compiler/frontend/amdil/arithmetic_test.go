package amdil_test

import (
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/amd/amdtest"
	"clinic/internal/compiler/frontend/amdil"
)

var integerOpcodes = map[string]string{
	"mov": "a", "cmov_logical": "a ? b : c",
	"iadd": "a + b", "inegate": "-a", "udiv": "a / b", "umod": "a % b", "imul": "a * b", "umul": "a * b", "imad": "a * b + c", "umad": "a * b + c",
	"imul_high": "mul_hi(S(a), S(b))", "umul_high": "mul_hi(a, b)",
	"imul24": "(uint)LOW24(a) * LOW24(b)", "imad24": "(uint)LOW24(a) * LOW24(b) + c",
	"umul24": "(a & 0xffffff) * (b & 0xffffff)", "umad24": "(a & 0xffffff) * (b & 0xffffff) + c",
	"imin": "min(S(a), S(b))", "imax": "max(S(a), S(b))", "umin": "min(a, b)", "umax": "max(a, b)",
	"icarry": "(uint)(((ulong)a + b) >> 32)", "iborrow": "a < b",
	"iand": "a & b", "and": "a & b", "ior": "a | b", "ixor": "a ^ b", "inot": "~a", "ishl": "a << b", "ishr": "S(a) >> b", "ushr": "a >> b",
	"ibit_extract": "field(c, b, a, true)", "ubit_extract": "field(c, b, a, false)",
	"ubit_insert": "bitselect(d, c << b, ((1u << a) - 1) << b)", "bfi": "bitselect(c, b, a)", "bfm": "((1u << a) - 1) << b",
	"ubit_reverse": "reversed(a)", "icbits": "popcount(a)",
	"bitalign": "(uint)(upsample(a, b) >> c % 32)", "bytealign": "(uint)(upsample(a, b) >> c % 4 * 8)",
	"ffb_lo": "a ? clz(reversed(a)) : ~0u", "ffb_hi": "a ? clz(a) : ~0u", "ffb_shi": "a && ~a ? clz(S(a) < 0 ? ~a : a) : ~0u",
	"ieq": "TRUTH(a == b)", "ine": "TRUTH(a != b)", "ilt": "TRUTH(S(a) < S(b))", "ige": "TRUTH(S(a) >= S(b))", "ult": "TRUTH(a < b)", "uge": "TRUTH(a >= b)",
	"itof": "(float)S(a)", "utof": "(float)a", "f162f": "vload_half(0, (private half *)&a)",
}

var floatOpcodes = map[string]string{
	"eq": "TRUTH(x == y)", "ne": "TRUTH(x != y)", "lt": "TRUTH(x < y)", "ge": "TRUTH(x >= y)",
	"add": "x + y", "sub": "x - y", "div": "x / y", "fma": "fma(x, y, z)",
	"mul": "legacy(x, y)", "mad": "legacy(x, y) + z", "mul_ieee": "x * y", "mad_ieee": "unfused(x * y, z)",
	"min": "fmin(x, y)", "max": "fmax(x, y)", "min_ieee": "fmin(x, y)", "max_ieee": "fmax(x, y)",
	"abs": "fabs(x)", "frc": "x - floor(x)", "flr": "floor(x)",
	"round_neginf": "floor(x)", "round_plusinf": "ceil(x)", "round_z": "trunc(x)", "round_nearest": "rint(x)",
	"sqrt_vec": "sqrt(x)", "rsq_vec": "1 / sqrt(x)", "rcp_vec": "1 / x", "sin_vec": "sin(x)", "cos_vec": "cos(x)", "exp_vec": "exp2(x)", "log_vec": "log2(x)",
	"sqrt": "sqrt(f.w)", "rsq": "1 / sqrt(f.w)", "rcp": "1 / f.w", "sin": "sin(f.w)", "cos": "cos(f.w)", "exp": "exp2(f.w)", "log": "log2(f.w)",
	"ftoi": "convert_int_sat(x)", "ftou": "convert_uint_sat(x)",
}

// The operands of these are a and b, the two halves of i or of g.
var (
	longOpcodes = map[string]string{
		"i64add": "a + b", "i64sub": "a - b", "i64mul": "a * b", "u64mul": "a * b", "i64negate": "-a",
		"i64min": "min((long)a, (long)b)", "i64max": "max((long)a, (long)b)", "u64min": "min(a, b)", "u64max": "max(a, b)",
		"i64shl": "a << b", "i64shr": "(long)a >> b", "u64shr": "a >> b",
		"i64eq": "-(long)(a == b)", "i64ne": "-(long)(a != b)", "i64lt": "-(long)((long)a < (long)b)", "i64ge": "-(long)((long)a >= (long)b)",
		"u64lt": "-(long)(a < b)", "u64ge": "-(long)(a >= b)",
		"itod": "(double)S(i.x)", "utod": "(double)i.x", "f2d": "(double)as_float(i.x)",
	}
	doubleOpcodes = map[string]string{
		"dadd": "a + b", "dmul": "a * b", "ddiv": "a / b", "dmad": "fma(a, b, a)", "dmin": "fmin(a, b)", "dmax": "fmax(a, b)",
		"dsqrt": "sqrt(a)", "dfrac": "a - floor(a)",
		"deq": "-(long)(a == b)", "dne": "-(long)(a != b)", "dlt": "-(long)(a < b)", "dge": "-(long)(a >= b)",
		"d2f": "(float2)(float)a", "dtoi": "(int2)convert_int_sat(a)", "dtou": "(uint2)convert_uint_sat(a)",
	}
)

// The inputs i, f and g are in r1, r2 and r3, and the result in r0.
var operandForms = map[string]string{
	"mov r0.x_z_, r1.wzyx":                            "r.xz = i.wy;",
	"mov r0.z, r1.x":                                  "r.z = i.x;",
	"mov r0.yw, r1":                                   "r.yw = i.yw;",
	"mov r0, r1\nmov r0.x10_, r1.y":                   "r = (uint4)(i.y, as_uint(1.0f), 0, i.w);",
	"mov r0, r1.y01":                                  "r = (uint4)(i.y, 0, as_uint2((float2)1));",
	"mov r0, r1\nmov r0, r0.wzyx":                     "r = i.wzyx;",
	"iadd r0, r1.xy0w, r1.00x0":                       "r = i.xyxw;",
	"iadd r0, r1_neg(xz), l0.0":                       "r = (uint4)(-i.x, i.y, -i.z, i.w);",
	"mov r0, r2.yzwx_abs_neg(yw)":                     "r = as_uint4(fabs(f.yzwx)) ^ (uint4)(0, 1u << 31, 0, 1u << 31);",
	"mov r0, r2_invert":                               "r = as_uint4(1 - f);",
	"mov r0, r2_bx2":                                  "r = as_uint4((f - 0.5f) * 2);",
	"mov r0, r2_sign":                                 amdtest.Lanewise("x == 0 ? 0 : copysign(1.0f, x)"),
	"add_sat_x4 r0, r2, r2.y":                         "r = as_uint4(fmin(fmax((f + f.y) * 4, 0), 1));",
	"add_d2 r0, r2, r2.y":                             "r = as_uint4((f + f.y) / 2);",
	"div_zeroop(zero) r0, r2, r2.yzwx":                amdtest.Lanewise("y == 0 ? 0 : x / y"),
	"div_zeroop(fltmax) r0, r2, r2.yzwx":              amdtest.Lanewise("y == 0 ? finite(x / y) : x / y"),
	"dadd r0, r3, r3.zwxy_neg(yw)":                    "r = as_uint4(g - g.yx);",
	"dmul r0.xy__, r3.zw_abs, r3.xy":                  "r.xy = as_uint2(fabs(g.y) * g.x);",
	"dcl_literal l1, -1, 0x10, 1.5, 2e1f\nmov r0, l1": "r = (uint4)(~0u, 16, as_uint2((float2)(1.5f, 20)));",

	"mov r0, cb0[0]":                               "r = (uint4)(get_global_size(0), 1, 1, get_work_dim());",
	"mov r0.xy, cb0[1].xy":                         "r.xy = (uint2)(get_local_size(0), 1);",
	"mov r0.x, cb0[2].x":                           "r.x = get_num_groups(0);",
	"iand r0.x, r1.x, l0.x\nmov r0, cb0[r0.x + 5]": "if (!(i.x & 1)) r = as_uint4((float4)(0, 0.5f, 1, 2));",
	"mov r0.xy, vTidInGrp0.xy\nmov r0.z, vThreadGrpId.x\nmov r0.w, vAbsTid.x":           "r = (uint4)(get_local_id(0), 0, get_group_id(0), id);",
	"mov r0.x, vTidInGrpFlat.x\nmov r0.y, vThreadGrpIdFlat0.x\nmov r0.z, vAbsTidFlat.x": "r.xyz = (uint3)(get_local_id(0), get_group_id(0), id);",
}

func arithmeticCases() []amdtest.Case {
	instruction := func(name, destination, register string, swizzles ...string) string {
		return name + " " + destination + ", " + register + strings.Join(swizzles[:amdil.Sources(name)], ", "+register)
	}
	lanewise := func(table map[string]string, register string) []amdtest.Case {
		return amdtest.Sorted(table, func(name, expression string) amdtest.Case {
			return amdtest.Case{Name: name, Assembly: instruction(name, "r0", register, "", ".yzwx", ".zwxy", ".wxyz"), C: amdtest.Lanewise(expression)}
		})
	}
	wide := func(table map[string]string, register, operands string) []amdtest.Case {
		return amdtest.Sorted(table, func(name, expression string) amdtest.Case {
			return amdtest.Case{
				Name: name, Assembly: instruction(name, "r0.__zw", register, ".xyxy", ".zwzw", ".xy"), C: operands + "r.zw = as_uint2(" + expression + ");",
			}
		})
	}
	return slices.Concat(lanewise(integerOpcodes, "r1"), lanewise(floatOpcodes, "r2"), amdtest.Table(operandForms),
		wide(longOpcodes, "r1", "ulong a = as_ulong(i.xy), b = as_ulong(i.zw);"), wide(doubleOpcodes, "r3", "double a = g.x, b = g.y;"))
}
