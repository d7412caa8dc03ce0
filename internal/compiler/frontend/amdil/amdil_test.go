package amdil_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/amd/amdtest"
	"clinic/internal/compiler/frontend/amdil"
	"clinic/internal/core/cache/cachetest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// The cases find the addresses of their work-item's cells in r4: x in a UAV, y in LDS, and z in GDS.
const (
	opening = `mdef(7)_out(1)_in(2)
dcl_literal l0, 5, 5, 5, 5
imad r0, in0, l0, in1
mov out0, r0
mend
il_cs_2_0
dcl_cb cb0[10]
dcl_literal l0, 1, 2, 3, 4
dcl_literal l90, 48, 16, 32, 2048
call 1024;$
endmain
func 1 ; twice
iadd r0, r0, r0
ret_logicalz r1.y
ret_logicalnz r1.z
iadd r0, r0, l0
ret_dyn
endfunc
func 1024 ; __OpenCL_cases_kernel
dcl_cb cb1[3]
dcl_max_thread_per_group 256
dcl_num_thread_per_group 32
dcl_raw_uav_id(11)
dcl_arena_uav_id(8)
dcl_typeless_uav_id(10)_stride(4)_length(4)_access(read_write)
dcl_uav_id(1)_type(buffer)_fmtx(uint)
dcl_resource_id(0)_type(2d)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)
dcl_lds_id(1) 512
dcl_gds_id(0) 2048
dcl_indexed_temp_array x1[2]
imad r5.x, vAbsTid.x, l90.x, cb1[0].x
uav_raw_load_id(11)_cached r1, r5.x
iadd r5.xy, r5.x, l90.yz
uav_raw_load_id(10) r2, r5.x
uav_raw_load_id(11)_cached_aligned r3, r5.y
imad r4.x, vAbsTid.x, l90.y, cb1[2].x
imul r4.y, vTidInGrp.x, l90.y
imul r4.z, vAbsTid.x, l90.y
imad r6.x, vAbsTid.x, l90.y, cb1[1].x
`
	closing = `ret
endfunc
;ARGSTART:__OpenCL_cases_kernel
;uniqueid:1024
;pointer:in:i32:1:1:0:uav:11:16:RO
;pointer:out:i32:1:1:16:uav:11:16:RW
;pointer:cells:i32:1:1:32:uav:11:16:RW
;ARGEND:__OpenCL_cases_kernel
end
`
)

func program(cases []amdtest.Case) string {
	text := opening
	for _, c := range cases {
		text += "mov r0, l0.0\n" + c.Assembly + "\nuav_raw_store_id(11) mem, r6.x, r0\niadd r6.x, r6.x, l90.w\n"
	}
	return text + closing
}

// counted is a loop of up to three rounds around some code, with the count in r0.x.
func counted(body string) string {
	return "whileloop\nuge r7.x, r0.x, l0.z\nbreak_logicalnz r7.x\niadd r0.x, r0.x, l0.x\n" + body + "\niadd r0.y, r0.y, r0.x\nendloop"
}

func countedInC(body string) string { return "while (r.x < 3) { r.x++; " + body + "; r.y += r.x; }" }

const twiceInC = "{ r *= 2; if (i.y && !i.z) r += (uint4)(1, 2, 3, 4); }"

var control = map[string]string{
	"if_logicalnz r1.x\nmov r0.x, r1.y\nelse\nmov r0.y, r1.z\nendif": "if (i.x) r.x = i.y; else r.y = i.z;",
	"if_logicalz r1.y\nmov r0, l0\nnop\nendif":                       "if (!i.y) r = (uint4)(1, 2, 3, 4);",
	"ifc_relop(gt) r2.x, r2.y\nmov r0.x, l0.x\nendif":                "r.x = f.x > f.y;",

	counted("break_logicalz r1.x"):                           countedInC("if (!i.x) break"),
	counted("breakc_relop(ne) r2.x, r2.y"):                   countedInC("if (f.x != f.y) break"),
	counted("if_logicalz r1.x\nbreak\nendif"):                countedInC("if (!i.x) break"),
	counted("if_logicalz r1.x\ncontinue\nendif"):             countedInC("if (!i.x) continue"),
	counted("ieq r7.x, r0.x, r1.x\ncontinue_logicalnz r7.x"): countedInC("if (r.x == i.x) continue"),
	counted("continue_logicalz r1.w"):                        countedInC("if (!i.w) continue"),
	counted("continuec_relop(le) r2.x, r2.y"):                countedInC("if (f.x <= f.y) continue"),

	"switch r1.x\ncase 0\nmov r0.x, l0.x\ncase -1\nmov r0.y, l0.y\nbreak\ndefault\nmov r0.z, l0.z\ncase 32\nmov r0.w, l0.w\nendswitch": "" +
		"switch (S(i.x)) { case 0: r.x = 1; case -1: r.y = 2; break; default: r.z = 3; case 32: r.w = 4; }",

	"mov r0, r1\ncall 1\ncall 1":               "r = i;" + twiceInC + twiceInC,
	"mov r0, r1\ncall_logicalz r1.x, 1":        "r = i; if (!i.x)" + twiceInC,
	"mov r0, r1\ncall_logicalnz r1.x, 1":       "r = i; if (i.x)" + twiceInC,
	"mov r0, l0\nmcall(7)(r0.xy__),(r1, r1.w)": "r = (uint4)(5 * i.xy + i.w, 3, 4);",

	"mov x1[0], r1\nmov x1[1], r1.wzyx\nmov x1[1].y, l0\niand r7.x, r1.x, l0.x\nmov r0, x1[r7.x]": "r = i.x & 1 ? (uint4)(i.w, 2, i.yx) : i;",
}

var transfers = map[string]string{
	"uav_raw_store_id(11) mem0, r4.x, r1\nuav_raw_store_id(11) mem0.x_z_, r4.x, r2\nuav_raw_load_id(11) r0._yzw, r4.x":          "r.yzw = (uint3)(i.y, as_uint(f.z), i.w);",
	"lds_store_vec_id(1) mem0.xy__, r4.y, r1, r1\nlds_load_vec_id(1) r0.xy__, r4.y, r4.y":                                       "r.xy = i.xy;",
	"ushr r7.x, r4.x, l0.y\nuav_store_id(1) r7.x, r1.w\nuav_load_id(1) r0.x, r7.x\nuav_arena_load_id(8)_size(dword) r0.y, r4.x": "r.xy = i.w;",

	// A pointer that may be either of two, and one that has been in memory.
	"uav_raw_store_id(11) mem0, r4.x, r2\ncmov_logical r7.x, r1.x, r4.x, r5.y\nuav_raw_load_id(11) r0, r7.x": "r = i.x ? as_uint4(f) : as_uint4(g);",
	"lds_store_id(1) r4.y, r5.x\nlds_load_id(1) r7.x, r4.y\nuav_raw_load_id(11) r0, r7.x":                    "r = as_uint4(f);",

	"lds_store_id(1) r4.y, r1.x\nfence_threads_lds\nixor r7.x, r4.y, l90.y\nlds_load_id(1) r0.x, r7.x\nfence_threads_memory_lds_gds_gws": "r.x = in[3 * (id ^ 1)].x;",
	"gds_store_id(0) r4.z, r1.x\nfence_threads_gds\nixor r7.x, r4.z, l90.y\ngds_load_id(0) r0.x, r7.x\nfence_threads_gds":                "r.x = in[3 * (id ^ 1)].x;",
}

// A share is how the cases reach the first word of a cell.
type share struct{ prefix, id, address, store, load string }

var (
	uav = share{"uav_", "_id(11) ", "r4.x", "uav_arena_store_id(8)_size(dword)", "uav_arena_load_id(8)_size(dword)"}
	lds = share{"lds_", "_resource(1) ", "r4.y", "lds_store_id(1)", "lds_load_id(1)"}
	gds = share{"gds_", "_id(0) ", "r4.z", "gds_store_id(0)", "gds_load_id(0)"}
)

// around sets the word to i.x before an instruction, and reads it into r0.y afterwards.
func (s share) around(mnemonic, operands, c string) amdtest.Case {
	return amdtest.Case{Name: mnemonic, C: c, Assembly: fmt.Sprintf("%[1]s %[2]s, r1.x\n%[3]s %[4]s\n%[5]s r0.y, %[2]s",
		s.store, s.address, mnemonic, strings.ReplaceAll(operands, "@", s.address), s.load)}
}

func narrowCases() (cases []amdtest.Case) {
	for name, typ := range map[string]string{"byte": "char", "ubyte": "uchar", "short": "short", "ushort": "ushort"} {
		load := "r.xy = (uint2)((" + typ + ")i.x, i.x);"
		cases = append(cases, uav.around("uav_"+name+"_load_id(10)", "r0.x, @", load), lds.around("lds_load_"+name+"_id(1)", "r0.x, @", load))
		if size, unsigned := strings.CutPrefix(name, "u"); unsigned {
			store := "r.y = bitselect(i.x, i.y, (uint)(" + typ + ")~0);"
			cases = append(cases, uav.around("uav_arena_load_id(8)_size("+size+")", "r0.x, @", load),
				uav.around("uav_arena_store_id(8)_size("+size+")", "@, r1.y", store),
				uav.around("uav_"+size+"_store_id(10)", "@, r1.y", store), lds.around("lds_store_"+size+"_id(1)", "@, r1.y", store))
		}
	}
	return cases
}

func atomicCases() (cases []amdtest.Case) {
	names := strings.NewReplacer("min_uint", "umin", "max_uint", "umax", "_int", "")
	for _, s := range []share{uav, lds, gds} {
		for name, expression := range amdtest.Updates {
			name, operands := names.Replace(strings.ToLower(name)), "@, r1.y"
			switch {
			case s == uav && name == "mskor":
				continue
			case s == uav && (name == "inc" || name == "dec"):
				name = "u" + name
			case s == uav && name == "cmp_xchg":
				operands = "@, r1.z, r1.y"
			case name == "cmp_xchg" || name == "mskor":
				operands = "@, r1.y, r1.z"
			}
			cases = append(cases, s.around(s.prefix+"read_"+name+s.id, "r0.x, "+operands, amdtest.Update(expression, true)))
			if name != "xchg" {
				cases = append(cases, s.around(s.prefix+strings.TrimSuffix(name, "_xchg")+s.id, operands, amdtest.Update(expression, false)))
			}
		}
	}
	return cases
}

func TestOpcodesAgreeWithOpenCLC(t *testing.T) {
	all := amdtest.Compare(t, program, map[string][]amdtest.Case{
		"arithmetic": arithmeticCases(), "control": amdtest.Table(control),
		"memory": slices.Concat(amdtest.Table(transfers), narrowCases()), "atomics": atomicCases(),
	})
	if unused := amdil.Unused(all); !slices.Equal(unused, []string{"sample"}) {
		t.Errorf("these opcodes have no case, and only sample is refused: %v", unused)
	}
}

func TestKernelIsFound(t *testing.T) {
	const (
		first  = "func 1 ; __OpenCL_first_kernel\ndcl_num_thread_per_group 8\nfence_threads\nendfunc\n"
		second = "func 2 ; __OpenCL_second_kernel\nendfunc\n"
		about  = ";ARGSTART:__OpenCL_first_kernel\n;uniqueid:1\n;ARGEND:__OpenCL_first_kernel\n"
	)
	for _, text := range []string{"endmain\n" + first, "endmain\n" + first + second + about, "call 1\nendmain\n" + first + second + about} {
		module, err := amdil.Import([]byte("il_cs_2_0\n" + text + "end"))
		if err != nil {
			t.Fatal(err)
		}
		if k := module.Kernels[0]; k.Name != "first" || k.RequiredGroupSize != [3]uint64{8, 1, 1} || strings.Count(k.Entry.String(), "barrier") != 1 {
			t.Errorf("%q gives %+v:\n%v", text, k.Signature, k.Entry)
		}
	}
}

func TestRefusals(t *testing.T) {
	in := func(body string) string { return "il_cs_2_0\n" + body + "\nend\n" }
	amdtest.Refusals(t, amdil.Import, map[string]string{
		":3:3: error: unknown opcode 'frob_id(1)'":   in("endmain\n  frob_id(1) r0"),
		":2:1: error: unknown opcode 'iadd_twice'":   in("iadd_twice r0, r0, r0"),
		":2:1: error: 'sample' works on an image":    in("sample_resource(0)_sampler(0) r0, r1"),
		":3:1: error: 'uav_store' works on an image": in("dcl_uav_id(0)_type(2d)_fmtx(uint)\nuav_store_id(0) r0, r1"),
		"'iadd' takes 3 operands, and has 2":         in("iadd r0, r1"),
		"the literal l3 is not declared":             in("mov r0, l3"),
		"cb1 is not declared":                        in("mov r0, cb1[0]"),
		"GDS is not declared":                        in("gds_load_id(0) r0.x, r1.x"),
		"unknown register 'v0'":                      in("mov r0, v0"),
		"unknown modifier '_divcomp(y)'":             in("mov r0, r1_divcomp(y)"),
		"out of order":                               in("mov r0.yxzw, r1"),
		":2:1: error: this 'if' has no end":          in("if_logicalz r0.x"),
		":3:1: error: this 'endif' belongs to no":    in("whileloop\nendif"),
		"'func1' calls itself":                       in("call 1\nendmain\nfunc 1\ncall 1\nendfunc"),
		"may be cut short":                           "il_cs_2_0\nmov r0, r1",
		"unknown opcode 'il_ps_2_0'":                 "il_ps_2_0\nend",
	})
}

func FuzzImport(f *testing.F) {
	amdtest.Fuzz(f, amdil.Import, program(amdtest.Table(control)), program(amdtest.Table(transfers)), program(amdtest.Table(operandForms)),
		"il_cs_2_0\ndcl_cb cb1[2]\nwhileloop\nuav_read_uinc_id(1) r0, cb1[0].x, cb1[r0.x].y\nbreak_logicalz r0\nendloop\nend")
}
