package builtins_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

var extensions = []string{
	"cl_khr_fp64", "cl_khr_fp16", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics",
	"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
	"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
	"cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_subgroups", "cl_khr_subgroup_extended_types",
	"cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative",
	"__opencl_c_fp64", "__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images",
	"__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables", "__opencl_c_subgroups",
	"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device",
	"__opencl_c_atomic_scope_all_devices", "__opencl_c_work_group_collective_functions",
}

func compile(t *testing.T, source string, options ...string) []byte {
	t.Helper()
	output, err := openclc.Compile(openclc.Input{
		Source:  "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1\n" + source,
		Options: "-w " + strings.Join(options, " "), Extensions: extensions,
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, output.Log)
	}
	return output.Bitcode
}

func load(t *testing.T, source string, buildOptions ...string) []*kernel.Kernel {
	t.Helper()
	program, err := kernel.Load(compile(t, source, buildOptions...), kernel.Settings{Engine: options.Interp, Threads: 1, WavefrontSize: 32})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Release)
	return program.Kernels
}

// An expression is OpenCL C in terms of x, y and z, of the types given.
type expression struct{ result, text, x, y, z string }

// loadExpressions makes a kernel of each expression, for evaluate.
func loadExpressions(t *testing.T, expressions []expression) []*kernel.Kernel {
	t.Helper()
	var source strings.Builder
	for i, e := range expressions {
		fmt.Fprintf(&source, "kernel void k%d(global ulong4 *rows) {\n global ulong *row = (global ulong *)&rows[get_global_id(0)];\n", i)
		for column, typ := range []string{e.x, e.y, e.z} {
			if typ != "" {
				fmt.Fprintf(&source, " %s %c = *(global %[1]s *)&row[%[3]d];\n", typ, 'x'+column, column)
			}
		}
		fmt.Fprintf(&source, " int n; %[1]s r; *(global %[1]s *)&row[3] = %s;\n}\n", e.result, e.text)
	}
	return load(t, source.String())
}

// evaluate returns the bits of an expression for each row of the bits of x, y and z.
func evaluate(t *testing.T, k *kernel.Kernel, rows [][3]uint64) []uint64 {
	t.Helper()
	const group, rowSize = 32, 32
	count := uint64(len(rows)+group-1) / group * group
	buffer := make([]byte, count*rowSize)
	for i, row := range rows {
		for column, bits := range row {
			binary.LittleEndian.PutUint64(buffer[i*rowSize+column*8:], bits)
		}
	}
	_, err := k.Run(&kernel.Launch{
		Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{count, 1, 1}, Local: [3]uint64{group, 1, 1}},
		Args: []kernel.Arg{{Buffer: &memory.View{Allocation: memory.Adopt(buffer), Size: uint64(len(buffer))}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	results := make([]uint64, len(rows))
	for i := range results {
		results[i] = binary.LittleEndian.Uint64(buffer[i*rowSize+3*8:])
	}
	return results
}

// printed runs the statements in one work-item, and returns their output.
func printed(t *testing.T, source string) string {
	t.Helper()
	one := [3]uint64{1, 1, 1}
	result, err := load(t, source)[0].Run(&kernel.Launch{Grid: engine.Grid{Dimensions: 1, Global: one, Local: one}})
	if err != nil {
		t.Fatal(err)
	}
	return string(result.Output)
}
