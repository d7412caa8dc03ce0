package analyze

import "testing"

func FuzzReadAssembly(f *testing.F) {
	f.Add("\t.long 166100\n\t.long 516\nk: ; @k\n\t.file 0 \"/d\" \"k.cl\"\n\t.loc 0 5 1\nALU clause starting at 2:\n MOV T0.X\n2(1.0)\n.Lfunc_end0:\n")
	f.Add("k: ; @k\n.amd_kernel_code_t\n.end_amd_kernel_code_t\n s_add_u32 s0, g@rel32@lo+4\n.Lfunc_end0:\n; NumVgprs: 5\n")
	f.Add(".func g(\n)\n;\n.visible .entry k(\n)\n{\n.shared .align 4 .b8 t[256];\ncall.uni\ng,\n(\n);\n$L__func_end0:\n")
	f.Fuzz(func(t *testing.T, assembly string) {
		functions := readAssembly(assembly)
		for _, function := range functions {
			if needed, _ := function.callees(functions, func(string) bool { return false }); len(needed) > len(functions) {
				t.Errorf("%d functions need %d", len(functions), len(needed))
			}
		}
	})
}
