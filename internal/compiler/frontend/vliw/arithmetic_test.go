package vliw_test

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/frontend/amd/amdtest"
	"clinic/internal/compiler/frontend/vliw"
)

var integerOpcodes = map[string]string{
	"MOV": "a", "ADD_INT": "a + b", "SUB_INT": "a - b", "ADDC_UINT": "(uint)(((ulong)a + b) >> 32)", "SUBB_UINT": "a < b",
	"MULLO_INT": "a * b", "MULLO_UINT": "a * b", "MULHI_INT": "mul_hi(S(a), S(b))", "MULHI_UINT": "mul_hi(a, b)",
	"MUL_UINT24": "(a & 0xffffff) * (b & 0xffffff)", "MULADD_UINT24": "(a & 0xffffff) * (b & 0xffffff) + c",
	"MUL_INT24": "(uint)LOW24(a) * LOW24(b)", "MULADD_INT24": "(uint)LOW24(a) * LOW24(b) + c",
	"MULHI_UINT24": "mul_hi(a & 0xffffff, b & 0xffffff)", "RCP_UINT": "a ? ~0u / a : ~0u",
	"MIN_INT": "min(S(a), S(b))", "MAX_INT": "max(S(a), S(b))", "MIN_UINT": "min(a, b)", "MAX_UINT": "max(a, b)",
	"AND_INT": "a & b", "OR_INT": "a | b", "XOR_INT": "a ^ b", "NOT_INT": "~a", "LSHL": "a << b", "LSHR": "a >> b", "ASHR": "S(a) >> b",
	"BFE_INT": "field(a, b, c, true)", "BFE_UINT": "field(a, b, c, false)", "BFI_INT": "bitselect(c, b, a)", "BFM_INT": "((1u << a) - 1) << b",
	"BIT_ALIGN_INT": "(uint)(upsample(a, b) >> c % 32)", "BYTE_ALIGN_INT": "(uint)(upsample(a, b) >> c % 4 * 8)",
	"BFREV_INT": "reversed(a)", "BCNT_INT": "popcount(a)",
	"FFBL_INT": "a ? clz(reversed(a)) : ~0u", "FFBH_UINT": "a ? clz(a) : ~0u", "FFBH_INT": "a && ~a ? clz(S(a) < 0 ? ~a : a) : ~0u",
	"SETE_INT": "TRUTH(a == b)", "SETNE_INT": "TRUTH(a != b)", "SETGT_INT": "TRUTH(S(a) > S(b))", "SETGE_INT": "TRUTH(S(a) >= S(b))",
	"SETGT_UINT": "TRUTH(a > b)", "SETGE_UINT": "TRUTH(a >= b)",
	"PREDE_INT": "(float)!(a == b)", "PREDNE_INT": "(float)!(a != b)", "PREDGT_INT": "(float)!(S(a) > S(b))", "PREDGE_INT": "(float)!(S(a) >= S(b))",
	"PREDGT_UINT": "(float)!(a > b)", "PREDGE_UINT": "(float)!(a >= b)",
	"CNDE_INT": "a == 0 ? b : c", "CNDGT_INT": "S(a) > 0 ? b : c", "CNDGE_INT": "S(a) >= 0 ? b : c",
	"I_TO_F": "(float)S(a)", "U_TO_F": "(float)a", "F16_TO_F32": "vload_half(0, (private half *)&a)",
	"UBYTE0_FLT": "(float)as_uchar4(a).x", "UBYTE1_FLT": "(float)as_uchar4(a).y", "UBYTE2_FLT": "(float)as_uchar4(a).z", "UBYTE3_FLT": "(float)as_uchar4(a).w",
}

var floatOpcodes = map[string]string{
	"ADD": "x + y", "MUL": "legacy(x, y)", "MUL_e": "x * y", "FMA": "fma(x, y, z)", "MULADD": "legacy(x, y) + z", "MULADD_e": "unfused(x * y, z)",
	"MIN": "fmin(x, y)", "MAX": "fmax(x, y)", "MIN_DX10": "fmin(x, y)", "MAX_DX10": "fmax(x, y)",
	"FRACT": "x - floor(x)", "FLOOR": "floor(x)", "CEIL": "ceil(x)", "TRUNC": "trunc(x)", "RNDNE": "rint(x)",
	"RCP_e": "1 / x", "RCP_sat": "finite(1 / x)", "RSQ_e": "1 / sqrt(x)", "RSQ_sat": "finite(1 / sqrt(x))", "SQRT_e": "sqrt(x)",
	"EXP_e": "exp2(x)", "LOG_e": "log2(x)", "LOG_sat": "finite(log2(x))", "SIN": "sinpi(2 * x)", "COS": "cospi(2 * x)",
	"SETE": "(float)(x == y)", "SETNE": "(float)(x != y)", "SETGT": "(float)(x > y)", "SETGE": "(float)(x >= y)",
	"SETE_DX10": "TRUTH(x == y)", "SETNE_DX10": "TRUTH(x != y)", "SETGT_DX10": "TRUTH(x > y)", "SETGE_DX10": "TRUTH(x >= y)",
	"PREDE": "(float)!(x == y)", "PREDNE": "(float)!(x != y)", "PREDGT": "(float)!(x > y)", "PREDGE": "(float)!(x >= y)",
	"CNDE": "x == 0 ? y : z", "CNDGT": "x > 0 ? y : z", "CNDGE": "x >= 0 ? y : z",
	"F_TO_I": "convert_int_sat(x)", "F_TO_U": "convert_uint_sat(x)", "F_TO_I_FLOOR": "convert_int_sat_rtn(x)",
	"DOT4":   "legacy(f.x, f.y) + legacy(f.y, f.z) + legacy(f.z, f.w) + legacy(f.w, f.x)",
	"DOT4_e": "unfused(unfused(unfused(f.x * f.y, f.y * f.z), f.z * f.w), f.w * f.x)",
}

// The inputs i and f are in R1 and R2, and the result in R0.
var bundles = map[string]string{
	"ALU\n1 x: MOV R0.x, R1.x\ny: MOV R0.y, R1.y\n2 x: MOV R0.x, R0.y\ny: MOV R0.y, R0.x\nt: MOV R0.z, R0.x":                       "r.xyz = i.yxx;",
	"ALU\n1 y: NOT_INT ____, R1.x\nt: MOV T0.x, R1.y\n2 x: ADD_INT R0.x, PV1.y, PS1\ny: SUB_INT R0.y, PS, PV.y\nz: MOV R0.z, T0.x": "r.xyz = (uint3)(~i.x + i.y, i.y - ~i.x, i.y);",
	"ALU\n1 x: MOV R0.x, -1\ny: MOV R0.y, -0.5\nz: MOV R0.z, (0x00000020, 4.484155086e-44f).x <<-- here, R1.x\nw: MOV R0.w, 0x0F":  "r = (uint4)(~0u, as_uint(-0.5f), 32, 15);",
	"ALU\n1 x: MOV R0.x, -|R2.x|\ny: ADD R0.y, R2.x, -R2.y *2\nz: ADD/2 R0.z, R2.x, 1.0f CLAMP\nw: NOP ____": "" +
		"r.xyz = as_uint3((float3)(-fabs(f.x), (f.x - f.y) * 2, fmin(fmax((f.x + 1) / 2, 0), 1)));",
	"ALU\n1 x: PRED_SETGT_UINT ____, R1.x, R1.y UPDATE_PRED\n2 x: (p) MOV R0.x, 1\ny: (!p) MOV R0.y, 2\nz: MUL_IEEE R0.z, R2.x, R2.y PRED_SEL_ONE": "" +
		"if (i.x > i.y) r.xz = (uint2)(1, as_uint(f.x * f.y)); else r.y = 2;",
	"ALU: KCACHE0(CB1:0-15) KCACHE1(CB0:1-16)\n1 x: MOV R0.x, KC1[0].x\ny: MOV R0.y, KC1[1].x\nz: MOV R0.z, KC0[2].y": "r.xy = (uint2)(get_local_size(0), get_num_groups(0));",
}

func arithmeticCases() []amdtest.Case {
	lanewise := func(table map[string]string, register string) []amdtest.Case {
		return amdtest.Sorted(table, func(name, expression string) amdtest.Case {
			assembly := "ALU\n1"
			for lane, slot := range "xyzw" {
				assembly += fmt.Sprintf(" %c: %s R0.%[1]c", slot, name)
				for i := range vliw.Sources(name) {
					assembly += fmt.Sprintf(", %s.%c", register, "xyzw"[(lane+i)%4])
				}
				assembly += "\n"
			}
			return amdtest.Case{Name: name, Assembly: assembly, C: amdtest.Lanewise(expression)}
		})
	}
	return slices.Concat(lanewise(integerOpcodes, "R1"), lanewise(floatOpcodes, "R2"), amdtest.Table(bundles))
}
