package vliw_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/amd/amdtest"
	"clinic/internal/compiler/frontend/vliw"
	"clinic/internal/core/cache/cachetest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// The cases find their work-item's cells in R3.x, a word of a UAV, in R4.x, a byte of LDS, and in R5.x, a byte of GDS.
// R3.y and R3.z count the same place in shorts and bytes. R5.y and R5.z are i.y and i.z, and R5.w is i.x.
const opening = `ALU: ADDR(32) CNT(18) KCACHE0(CB0:0-15) KCACHE1(CB1:0-15)
0 x: MULADD_UINT24 R7.x, R1.x, KC0[1].x, R0.x
  y: LSHL R4.x, R0.x, 4
1 x: MULADD_UINT24 ____, PV0.x, 48, KC1[0].x
  y: MULADD_UINT24 ____, PV0.x, 16, KC1[1].x
  z: MULADD_UINT24 R3.z, PV0.x, 16, KC1[2].x
  w: LSHL R5.x, PV0.x, 4
2 x: LSHR R7.x, PV1.x, 4
  y: LSHR R6.x, PV1.y, 2
  z: LSHR R3.x, PV1.z, 2
  w: LSHR R3.y, PV1.z, 1
TEX: ADDR(102) CNT(2)
3 VFETCH R1, R7.x, fc175 FORMAT(32_32_32_32_FLOAT)
  FETCH_TYPE(NO_INDEX_OFFSET)
4 VFETCH R2, R7.x, fc175 FORMAT(32_32_32_32_FLOAT) OFFSET(16)
ALU
5 y: MOV R5.y, R1.y
  z: MOV R5.z, R1.z
  w: MOV R5.w, R1.x
MEM_RAT_STORE_RAW: RAT(11)[R3], R2
`

// numbered gives a number to each line that starts with a capital and is no flag.
func numbered(text string) string {
	var listing strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if 'A' <= line[0] && line[0] <= 'Z' {
			fmt.Fprintf(&listing, "%02d ", number)
			number++
		}
		listing.WriteString(line)
	}
	return listing.String() + "\nEND_OF_PROGRAM\n"
}

func listing(cases []amdtest.Case) string {
	text := opening
	for _, c := range cases {
		text += "ALU\n0 x: MOV R0.x, 0\ny: MOV R0.y, 0\nz: MOV R0.z, 0\nw: MOV R0.w, 0\n" + c.Assembly +
			"\nMEM_RAT_CACHELESS_STORE_DWORD__NI: RAT(11)[R6], R0, ARRAY_SIZE(4) MARK VPM\nALU\n0 x: ADD_INT R6.x, R6.x, 512\n"
	}
	return numbered(text + "END")
}

// test is a clause that keeps the work-items active in which a lane of i is not zero.
func test(header, lane string) string {
	return header + "\n1 x: PREDNE_INT ____, R1." + lane + ", 0 UPDATE_EXEC_MASK UPDATE_PRED\n"
}

func set(header, lane string) string { return header + "\n1 x: MOV R0." + lane + ", 1\n" }

// counted is a loop of up to three rounds around some code, with the count in R0.x.
func counted(start, body string) string {
	return start + " i0 FAIL_JUMP_ADDR(9)\nALU_BREAK\n1 x: PREDGT_INT ____, 3, R0.x UPDATE_EXEC_MASK\nALU\n2 x: ADD_INT R0.x, R0.x, 1\n" +
		body + "\nALU\n3 y: ADD_INT R0.y, R0.y, R0.x\nENDLOOP i0 PASS_JUMP_ADDR(2)\n"
}

func countedInC(body string) string { return "while (r.x < 3) { r.x++; " + body + "; r.y += r.x; }" }

var control = map[string]string{
	test("ALU_PUSH_BEFORE", "x") + "JUMP\n" + set("ALU", "x") + "ELSE\n" + set("ALU_POP_AFTER", "y") + "NOP":  "if (i.x) r.x = 1; else r.y = 1;",
	test("ALU_PUSH_BEFORE", "x") + set("ALU_ELSE_AFTER", "x") + set("ALU", "y") + "POP (1)":                   "if (i.x) r.x = 1; else r.y = 1;",
	test("ALU_PUSH_BEFORE", "x") + "PUSH\n" + test("ALU", "y") + set("ALU_POP2_AFTER", "x") + set("ALU", "y"): "r.xy = (uint2)(i.x && i.y, 1);",
	test("ALU_PUSH_BEFORE", "x") + test("ALU_PUSH_BEFORE", "y") + "ELSE\n" + set("ALU_POP_AFTER", "x") + set("ALU", "y") + "POP POP_CNT(1)": "" +
		"r.xy = (uint2)(i.x && !i.y, i.x != 0);",

	counted("LOOP_DX10", test("ALU_CONTINUE", "x")):                                                   countedInC("if (!i.x) continue"),
	counted("LOOP_NO_AL", test("ALU_PUSH_BEFORE", "x")+"LOOP_BREAK\nPOP (1)"):                         countedInC("if (i.x) break"),
	counted("LOOP_START_DX10", test("ALU_PUSH_BEFORE", "x")+"CONTINUE\nPOP (1)"):                      countedInC("if (i.x) continue"),
	test("ALU_PUSH_BEFORE", "y") + counted("LOOP_DX10", "NOP") + "ELSE\n" + set("ALU_POP_AFTER", "z"): "if (i.y) {" + countedInC("") + "} else r.z = 1;",
}

const (
	fillCell = "MEM_RAT_CACHELESS_STORE_RAW: RAT(11)[R3], R1\nWAIT_ACK\n"
	barrier  = "ALU\n1 x: GROUP_BARRIER ____\n"
)

var transfers = map[string]string{
	"ALU\n1 x: AND_INT R7.x, R1.x, 1\nTEX\n2 VFETCH R0.yx__, R7.x, fc128 // in cb0\n// a remark": "r.xy = (uint2)(1, i.x & 1 ? get_local_size(0) : get_global_size(0));",
	"ALU\n1 x: MOV R0.x, R1.y// a remark\ny: MOV R0.y, R1.x# another":                            "r.xy = i.yx;",

	fillCell + "MEM_RAT_STORE_RAW: RAT(11)[R3]._y_w, R2\nVTX\n1 VFETCH R0.wz1_, R3.x, fc156 FORMAT(32_32_32_32) MEGA(16)": "r.xyz = (uint3)(as_uint(f.w), i.z, as_uint(1.0f));",
	fillCell + "TEX\n1 VFETCH R0._x__, R3.x, fc173\n2 VFETCH R0.x___, R3.z, fc173 FORMAT(8) FORMAT_COMP(SIGNED)":          "r.xy = (uint2)((char)i.x, i.x);",
	fillCell + "TEX\n1 VFETCH R0.x___, R3.y, fc173 FORMAT(16) NUM_FORMAT(INT)":                                            "r.x = (ushort)i.x;",

	"ALU\n1 x: LDS_WRITE ____, R4.x, R1.x\ny: XOR_INT R7.y, R4.x, 16\n" + barrier + "2 x: LDS_READ_RET QA, R7.y\n3 x: MOV R0.x, QA[2].pop\n" + barrier: "r.x = in[3 * (id ^ 1)].x;",
	"ALU\n1 x: LDS_WRITE_REL ____, R4.x, R1.x, R1.y OFFSET(2)\ny: ADD_INT ____, R4.x, 8\n2 x: LDS_READ2_RET QAB, PV1.y, R4.x\n" +
		"3 x: LDS_READ_REL_RET QAB, R4.x OFFSET(2)\n4 x: MOV R0.x, QA.pop\ny: MOV R0.y, QB[2].pop\n5 z: MOV R0.z, QA[3].pop\nw: MOV R0.w, QB.pop": "r = i.yxxy;",
	"GDS\n1 GDS_WRITE_REL R5.xyz OFFSET(1)\n2 GDS_READ_REL_RET R0.yx__, R5.x OFFSET(1)\n3 GDS_READ2_RET R0.__xy, R5.xx": "r = i.zyyy;",
}

// onShares runs an operation on a word of LDS and on one of GDS. The word starts as i.x, and is read into R0.y afterwards.
func onShares(name string, operands int, c string) []amdtest.Case {
	lds := fmt.Sprintf("2 x: LDS_%s ____, %s\n", name, strings.Join([]string{"R4.x", "R1.y", "R1.z"}[:1+operands], ", "))
	gds := fmt.Sprintf("2 GDS_%s R5.%s\n", name, "xyz"[:1+operands])
	if strings.HasSuffix(name, "_RET") {
		lds, gds = strings.Replace(lds, "____", "QA", 1)+"3 x: MOV R0.x, QA[2].pop\n", strings.Replace(gds, "R5", "R0.x___, R5", 1)
	}
	return []amdtest.Case{
		{Name: "LDS_" + name, C: c, Assembly: "ALU\n1 x: LDS_WRITE ____, R4.x, R1.x\n" + lds + "4 x: LDS_READ_RET QA, R4.x\n5 y: MOV R0.y, QA.pop"},
		{Name: "GDS_" + name, C: c, Assembly: "GDS\n1 GDS_WRITE R5.xw\n" + gds + "4 GDS_READ_RET R0._x__, R5.x"},
	}
}

// onUAV is like onShares, with the index in R7.x.
func onUAV(name, index, data, c string) amdtest.Case {
	return amdtest.Case{Name: "MEM_RAT_" + name, C: c, Assembly: fmt.Sprintf(
		"MEM_RAT_STORE_RAW: RAT(11)[R3].x___, R1\nALU\n1 x: MOV R7.x, %s\nMEM_RAT_%s: RAT(11)[R7].x___, %s\nTEX\n1 VFETCH R0._x__, R3.x, fc173", index, name, data)}
}

func narrowCases() (cases []amdtest.Case) {
	for name, typ := range map[string]string{"BYTE": "char", "UBYTE": "uchar", "SHORT": "short", "USHORT": "ushort"} {
		cases = append(cases, onShares(name+"_READ_RET", 0, "r.xy = (uint2)(("+typ+")i.x, i.x);")...)
		if size, unsigned := strings.CutPrefix(name, "U"); unsigned {
			store, index := "r.y = bitselect(i.x, i.y, (uint)("+typ+")~0);", map[string]string{"BYTE": "R3.z", "SHORT": "R3.y"}[size]
			cases = append(append(cases, onShares(size+"_WRITE", 1, store)...), onUAV("STORE_"+size, index, "R1.y", store))
		}
	}
	return cases
}

func atomicCases() (cases []amdtest.Case) {
	for name, expression := range amdtest.Updates {
		operands, plain := 1, amdtest.Update(expression, false)
		if name == "MSKOR" || name == "CMP_XCHG" {
			operands = 2
		}
		cases = append(cases, onShares(name+"_RET", operands, amdtest.Update(expression, true))...)
		switch name {
		case "XCHG":
			continue
		case "CMP_XCHG":
			name = "CMP_STORE"
		case "MSKOR":
			cases = append(cases, onUAV(name, "R3.x", "R1.z00y", plain))
		case "INC", "DEC":
			cases = append(cases, onUAV(name+"_UINT", "R3.x", "R1.y", plain))
		default:
			cases = append(cases, onUAV("ATOMIC_"+name, "R3.x", "R1.y", plain))
		}
		cases = append(cases, onShares(name, operands, plain)...)
	}
	return cases
}

func TestOpcodesAgreeWithOpenCLC(t *testing.T) {
	all := amdtest.Compare(t, listing, map[string][]amdtest.Case{
		"arithmetic": arithmeticCases(), "control": amdtest.Table(control),
		"memory": slices.Concat(amdtest.Table(transfers), narrowCases()), "atomics": atomicCases(),
	})
	if unused := vliw.Unused(all); len(unused) > 0 {
		t.Errorf("these opcodes have no case: %v", unused)
	}
}

func TestRefusals(t *testing.T) {
	amdtest.Refusals(t, vliw.Import, map[string]string{
		":2:1: error: unknown opcode 'MOVA_INT'":    numbered("ALU\n0 x: MOVA_INT A0.x, R0.x"),
		":2:1: error: unknown opcode 'GWS_BARRIER'": numbered("NOP\nGWS_BARRIER"),
		":2:1: error: unknown opcode 'SAMPLE'":      numbered("TEX\n0 SAMPLE R0, R1, t0, s0"),
		"ADD takes 3 operands, and has 2":           numbered("ALU\n0 x: ADD R0.x, R1.x"),
		"MOV has more than its 2 operands":          numbered("ALU\n0 x: MOV R0.x, R1.x, R1.y"),
		"bundle 0 already has slot x":               numbered("ALU\n0 x: MOV R0.x, 1\nx: MOV R0.y, 1"),
		":4:1: error: PV0.x is no result":           numbered("ALU\n0 x: MOV R0.x, 1\n1 x: MOV R0.x, 1\n2 x: MOV R0.y, PV0.x"),
		"KC0[1].x needs a flag":                     numbered("ALU\n0 x: MOV R0.x, KC0[1].x"),
		"QA.pop is not what comes next":             numbered("ALU\n0 x: MOV R0.x, QA.pop"),
		"'R0[A0.x].x' is not a supported source":    numbered("ALU\n0 x: MOV R0.x, R0[A0.x].x"),
		"pops more masks":                           numbered("NOP\nPOP (1)"),
		":2:1: error: this JUMP does not lead":      numbered("PUSH\nJUMP POP_CNT(1) ADDR(2)\nPOP (1)"),
		"this loop has no ENDLOOP":                  numbered("LOOP_DX10"),
		"GDS_WRITE cannot stand in this clause":     numbered("TEX\n0 GDS_WRITE R0.xy"),
		"the flag BRSTCNT is not supported":         numbered("MEM_RAT_STORE_RAW: RAT(11)[R0], R1 BRSTCNT(1)"),
		"may be cut short":                          "00 ALU\n0 x: MOV R0.x, 1",
	})
}

func FuzzImport(f *testing.F) {
	amdtest.Fuzz(f, vliw.Import, listing(amdtest.Table(control)), listing(amdtest.Table(transfers)), listing(amdtest.Table(bundles)),
		numbered("ALU_PUSH_BEFORE\n0 x: PREDE ____, R0.x, 0 UPDATE_EXEC_MASK\nJUMP POP_CNT(1) ADDR(4)\nGDS\n1 GDS_INC_RET R1.x, R0.xy\nPOP (1)\nEND"))
}
