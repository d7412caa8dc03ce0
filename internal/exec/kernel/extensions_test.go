package kernel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel"
)

// extensionUses has, for each extension, the body of a kernel that uses it.
var extensionUses = map[string]string{
	"cl_khr_byte_addressable_store":          "*(global char *)g = 1;",
	"cl_khr_fp16":                            "*g = sqrt((half)*g);",
	"cl_khr_fp64":                            "*g = sqrt((double)*g);",
	"cl_khr_global_int32_base_atomics":       "atom_add(g, 1);",
	"cl_khr_global_int32_extended_atomics":   "atom_min(g, 1);",
	"cl_khr_local_int32_base_atomics":        "atom_add(l, 1);",
	"cl_khr_local_int32_extended_atomics":    "atom_min(l, 1);",
	"cl_khr_int64_base_atomics":              "atom_add((global long *)g, 1L);",
	"cl_khr_int64_extended_atomics":          "atom_min((global long *)g, 1L);",
	"cl_khr_3d_image_writes":                 "} kernel void w3(write_only image3d_t m) { write_imagef(m, (int4)0, 1);",
	"cl_khr_depth_images":                    "} kernel void d(image2d_depth_t m) { get_image_width(m);",
	"cl_intel_unified_shared_memory":         "",
	"cl_intel_global_variable_access":        "",
	"cl_khr_image2d_from_buffer":             "",
	"cl_khr_subgroups":                       "sub_group_barrier(get_num_sub_groups());",
	"cl_khr_subgroup_extended_types":         "*g = sub_group_broadcast((char2)1, 0).x + sub_group_reduce_add((short)1);",
	"cl_khr_subgroup_non_uniform_vote":       "*g = sub_group_elect() + sub_group_non_uniform_any(get_sub_group_id());",
	"cl_khr_subgroup_ballot":                 "*g = sub_group_ballot(get_sub_group_id()).x + get_sub_group_lt_mask().x;",
	"cl_khr_subgroup_shuffle":                "*g = sub_group_shuffle(*g, get_sub_group_local_id() ^ 1);",
	"cl_khr_subgroup_shuffle_relative":       "*g = sub_group_shuffle_down(*g, get_sub_group_size() / 2);",
	"cl_khr_subgroup_non_uniform_arithmetic": "*g = sub_group_non_uniform_reduce_mul(*g);",
	"cl_khr_subgroup_clustered_reduce":       "*g = sub_group_clustered_reduce_xor(*g, 2);",
	"cl_khr_subgroup_rotate":                 "*g = sub_group_rotate(*g, 1);",
	"cl_khr_extended_bit_ops":                "*g = bit_reverse(*g);",
	"cl_khr_integer_dot_product":             "*g = dot(as_char4(*g), as_uchar4(*g)) + dot_4x8packed_ss_int(1u, 2u);",
	"cl_ext_float_atomics":                   "\n#if __OPENCL_C_VERSION__ >= 200\natomic_fetch_add((global atomic_float *)g, 1.0f);\n#endif\n",
	"cl_intel_required_subgroup_size":        "} __attribute__((intel_reqd_sub_group_size(8))) kernel void r(void) {",
}

// Clang's own headers define the macros of some extensions too, which no device of clinic's has.
var absentExtensions = []string{
	"cl_khr_kernel_clock", "cl_khr_mipmap_image", "cl_khr_gl_msaa_sharing", "cl_intel_subgroups", "cl_amd_media_ops",
}

func TestExtensionsBuildWhereTheirMacrosAreDefined(t *testing.T) {
	testshort.Skip(t, "it builds for each version of the language")
	for _, d := range []device.Device{device.Default(), device.MostCapable()} {
		var source strings.Builder
		for _, name := range d.Extensions {
			use, listed := extensionUses[name]
			if !listed {
				t.Errorf("no kernel uses %s", name)
			}
			fmt.Fprintf(&source, "#ifdef %[1]s\n#pragma OPENCL EXTENSION %[1]s : enable\n"+
				"kernel void uses_%[1]s(global int *g, local int *l) { %[2]s }\n#endif\n", name, use)
		}
		for _, name := range absentExtensions {
			fmt.Fprintf(&source, "#ifdef %[1]s\n#error %[1]s is defined\n#endif\n", name)
		}
		for _, version := range []string{"", "1.0", "1.1", "1.2", "2.0", "3.0"} {
			input := openclc.Input{Source: source.String()}.For(&d)
			if version != "" {
				input.Options = "-cl-std=CL" + version
			}
			program, err := loadSource(input)
			if err != nil {
				t.Errorf("OpenCL C %q: %v", version, err)
				continue
			}
			for _, name := range d.Extensions {
				usesIt := func(k *kernel.Kernel) bool { return k.Name == "uses_"+name }
				if !slices.ContainsFunc(program.Kernels, usesIt) {
					t.Errorf("OpenCL C %q: %s is not defined", version, name)
				}
			}
		}
	}
}

func TestOddSubGroupSizeIsRefused(t *testing.T) {
	_, err := loadSource(openclc.Input{Source: "__attribute__((intel_reqd_sub_group_size(24))) kernel void k(void) {}"})
	if err == nil || !strings.Contains(err.Error(), "no sub-groups of 24 work-items") {
		t.Errorf("got %v", err)
	}
}

func loadSource(input openclc.Input) (*kernel.Program, error) {
	output, err := openclc.Compile(input)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, output.Log)
	}
	return kernel.Load(output.Bitcode, kernel.Settings{WavefrontSize: 32})
}
