package cl

import (
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// newRigOn returns a rig with a preset, or with the default device for no name.
func newRigOn(t *testing.T, preset string, changes ...func(*options.Options)) *rig {
	t.Helper()
	r := newRig(t, changes...)
	r.Device = must(device.Load(preset))
	return r
}

// broke expects a refusal, and the finding that the user gets of it.
func (r *rig) broke(err error, code Code, rule string) {
	r.Helper()
	if r.refused(err, code, rule); r.Failed() {
		r.FailNow()
	}
	r.reportError(err, here)
	if r.Device.Chosen == "" {
		r.expect("api-misuse: " + rule)
	} else {
		r.expect("device-limit: " + r.Device.Name)
	}
}

// launchWith builds the kernel k, and launches it with some number of bytes in each buffer and __local argument.
func (r *rig) launchWith(source, buildOptions string, bytes uint64, space NDRange) error {
	p := r.context.NewProgram(here, source)
	if err := p.Build(buildOptions, nil); err != nil {
		return err
	}
	k := must(p.NewKernel(here, "k"))
	for i, param := range k.Code.Params {
		switch param.Kind {
		case ir.LocalParam:
			r.ok(k.SetArg(here, uint32(i), bytes, 0, r))
		case ir.ValueParam:
			r.ok(k.SetArg(here, uint32(i), param.Size, r.hostValue(make([]byte, param.Size)...), r))
		default:
			r.ok(r.setBuffer(k, uint32(i), must(r.context.NewBuffer(here, 0, bytes, 0))))
		}
	}
	return errorOf(blocking(r.queue).Launch(k, space))
}

func groupOf(local ...uint64) NDRange {
	return NDRange{Dimensions: uint32(len(local)), Global: local, Local: local}
}

func withParameters(n int, declaration string) string {
	parameters := make([]string, n)
	for i := range parameters {
		parameters[i] = fmt.Sprintf("%s p%d", declaration, i)
	}
	return "kernel void k(" + strings.Join(parameters, ", ") + ") {}"
}

func TestLaunchesAtAndPastEachLimit(t *testing.T) {
	type attempt struct {
		source string
		bytes  uint64
		space  NDRange
	}
	const empty, staged, constant = "kernel void k() {}", "kernel void k(local int *l) {}", "kernel void k(constant int *c) {}"
	one, table := groupOf(1), "constant char t[%d] = {1}; kernel void k(global int *o) { *o = t[get_global_id(0)]; }"
	for _, c := range []struct {
		preset   string
		at, past attempt
		code     Code
		rule     string
	}{
		{"hd7770", attempt{empty, 0, groupOf(16, 16)}, attempt{empty, 0, groupOf(257)}, InvalidWorkGroupSize, "CL_KERNEL_WORK_GROUP_SIZE, which is 256"},
		{"h100", attempt{empty, 0, groupOf(1, 1, 64)}, attempt{empty, 0, groupOf(1, 1, 65)}, InvalidWorkItemSize, "(1024, 1024, 64)"},
		{"hd4850", attempt{staged, 4, groupOf(64)}, attempt{staged, 4, groupOf(65)}, InvalidWorkGroupSize, "which is 64"},
		{"h200", attempt{staged, 48 << 10, one}, attempt{staged, 48<<10 + 1, one}, OutOfResources, "CL_DEVICE_LOCAL_MEM_SIZE is 49152"},
		{"hd6970", attempt{constant, 64 << 10, one}, attempt{constant, 64<<10 + 1, one}, OutOfResources, "MAX_CONSTANT_BUFFER_SIZE is 65536"},
		{"", attempt{constant, 64 << 20, one}, attempt{constant, 64<<20 + 1, one}, OutOfResources, "MAX_CONSTANT_BUFFER_SIZE is 67108864"},
		{"h100", attempt{fmt.Sprintf(table, 65536), 4, one}, attempt{fmt.Sprintf(table, 65537), 4, one}, OutOfResources, "variable 't' has 65537 bytes"},
		{"h100", attempt{withParameters(9, "constant int*"), 4, one}, attempt{withParameters(10, "constant int*"), 4, one}, OutOfResources, "MAX_CONSTANT_ARGS is 9"},
		{"mali-g610", attempt{withParameters(8, "long16"), 0, one}, attempt{withParameters(9, "long16"), 0, one}, OutOfResources, "MAX_PARAMETER_SIZE is 1024"},
		{"", attempt{withParameters(32, "long16"), 0, one}, attempt{withParameters(33, "long16"), 0, one}, OutOfResources, "MAX_PARAMETER_SIZE is 4096"},
		{
			"hd4850", attempt{withParameters(4, "global int*"), 128 << 20, one}, attempt{withParameters(5, "global int*"), 128 << 20, one},
			MemObjectAllocationFailure, "CL_DEVICE_GLOBAL_MEM_SIZE",
		},
		{
			"hd4850", attempt{"kernel void k(global uchar4 *o) { *o = 1; }", 4, one}, attempt{"kernel void k(global short *o) { *o = 1; }", 4, one},
			OutOfResources, "cl_khr_byte_addressable_store",
		},
		{"hd4850", attempt{empty, 0, one}, attempt{"kernel void k(global int *o) { atomic_inc(o); }", 4, one}, OutOfResources, "global_int32_base_atomics"},
		{"hd4850", attempt{empty, 0, one}, attempt{empty, 0, items(1, 1)}, InvalidGlobalOffset, "OpenCL 1.1"},
	} {
		t.Run(c.preset+" "+c.rule, func(t *testing.T) {
			r := newRigOn(t, c.preset)
			r.ok(r.launchWith(c.at.source, "", c.at.bytes, c.at.space))
			r.broke(r.launchWith(c.past.source, "", c.past.bytes, c.past.space), c.code, c.rule)
		})
	}
}

func TestPartialGroupsNeedTheDevice(t *testing.T) {
	partial := NDRange{Dimensions: 1, Global: []uint64{5}, Local: []uint64{4}}
	r := newRigOn(t, "arc-a770")
	r.ok(r.launchWith("kernel void k() {}", "-cl-std=CL3.0", 0, partial))
	r = newRigOn(t, "h100", func(o *options.Options) { o.Checks = 0 }) // a chosen device's limits belong to no check
	r.broke(r.launchWith("kernel void k() {}", "-cl-std=CL3.0 -cl-nv-verbose", 0, partial), InvalidWorkGroupSize, "NON_UNIFORM")
}

func TestEmulatedLocalMemoryIsAWarning(t *testing.T) {
	const source = "kernel void k(local int *l) {}"
	groups := func(n uint64) NDRange { return NDRange{Dimensions: 1, Global: []uint64{n}, Local: []uint64{1}} }
	r := newRigOn(t, "hd4850")
	r.ok(r.launchWith(source, "", 16<<10, groups(8192)))
	r.expect()
	r.ok(r.launchWith(source, "", 16<<10, groups(8193)))
	if f := r.expect("device-limit: emulated in global memory on the AMD Radeon HD 4850")[0]; f.Severity != finding.Warning || len(f.Related) != 1 {
		t.Errorf("got %+v", f)
	}
	r = newRigOn(t, "mali-g610") // its cache holds only the groups that are running
	r.Device.MaxAllocation = 1 << 20
	r.ok(r.launchWith(source, "", 16<<10, groups(8193)))
}

func TestBuildNamesWhatTheDeviceLacks(t *testing.T) {
	for _, c := range []struct{ preset, options, body, needs string }{
		{"m1-max", "", "double d = *o;", "cl_khr_fp64"},
		{"arc-a770", "-cl-std=CL3.0", "double d = *o;", "cl_khr_fp64"},
		{"h100", "-cl-std=CL3.0", "*o = sub_group_reduce_add(1);", "__opencl_c_subgroups"},
		{"hd6970", "", "atom_inc((global long *)o);", "cl_khr_int64_base_atomics"},
		{"hd4850", "", "*o = popcount(*o);", "OpenCL C 1.2"},
		{"hd7770", "-cl-std=CL2.0", "", "OpenCL C 2.0"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			r := newRigOn(t, c.preset)
			code := BuildProgramFailure
			if c.body == "" {
				code = InvalidBuildOptions
			}
			r.broke(r.context.NewProgram(here, "kernel void k(global int *o) {"+c.body+"}").Build(c.options, nil), code, "needs "+c.needs+",")
		})
	}
	r := newRigOn(t, "m1-max")
	r.reportError(r.context.NewProgram(here, "kernel void k() { double d = mistake; }").Build("", nil), here)
	r.expect() // no device would build it
}

func TestMemoryPastTheDevice(t *testing.T) {
	r := newRigOn(t, "hd4850")
	r.broke(errorOf(r.context.NewBuffer(here, 0, 128<<20+1, 0)), InvalidBufferSize, "CL_DEVICE_MAX_MEM_ALLOC_SIZE is 134217728")
	r.broke(errorOf(r.buffer(512, 0).NewSubBuffer(here, 0, 128, 4)), MisalignedSubBufferOffset, "multiple of 256 bytes")
	r.broke(errorOf(r.context.NewImage(here, 0, colour, ImageShape{Kind: image.Image2D, Width: 1, Height: 1}, 0)), InvalidOperation, "IMAGE_SUPPORT")
	r.broke(errorOf(r.context.AllocateSVM(here, 0, 4, 0)), InvalidOperation, "shared virtual memory")
	r.newQueue(OutOfOrder)
	r.expect("device-limit: OUT_OF_ORDER")

	r = newRigOn(t, "arc-a770")
	newImage := func(shape ImageShape) error { return errorOf(r.context.NewImage(here, 0, colour, shape, 0)) }
	r.ok(newImage(ImageShape{Kind: image.Image3D, Width: 2049, Height: 1, Depth: 1}))
	r.broke(newImage(ImageShape{Kind: image.Image3D, Width: 1, Height: 1, Depth: 2049}), InvalidImageSize, "CL_DEVICE_IMAGE3D_MAX_DEPTH is 2048")
	r.ok(newImage(ImageShape{Kind: image.Image2D, Width: 4, Height: 2, Parent: r.buffer(64, 0)}))
	r.broke(newImage(ImageShape{Kind: image.Image2D, Width: 3, Height: 2, Parent: r.buffer(64, 0)}), InvalidImageFormatDescriptor, "PITCH_ALIGNMENT")
	r.broke(errorOf(r.context.AllocateSVM(here, FineGrained, 4, 0)), InvalidValue, "FINE_GRAIN_BUFFER")
	put := must(r.program().NewKernel(here, "put"))
	r.ok(put.SetPointer(here, 0, must(r.context.AllocateSVM(here, 0, 4, 0)), r))
	r.broke(put.SetPointer(here, 0, r.hostValue(0), r), InvalidArgValue, "FINE_GRAIN_SYSTEM")
}

func TestSubGroupsHaveTheDevicesWidth(t *testing.T) {
	const source = `kernel void k(global uchar *out) {
		size_t i = get_global_id(0);
		out[3 * i] = get_sub_group_size();
		out[3 * i + 1] = sub_group_scan_inclusive_add(1);
		out[3 * i + 2] = sub_group_broadcast((uint)i, 0);
	}`
	const size = 132 // the last sub-group is short
	for _, engine := range []options.Engine{options.Interp, options.JIT} {
		for width := 8; width <= 64; width *= 2 {
			r := newRigOn(t, "rx7900xtx", func(o *options.Options) { o.Engine = engine })
			r.Device.WavefrontSize = width
			p, out := r.context.NewProgram(here, source), r.buffer(3*size, 0)
			r.ok(p.Build("-cl-std=CL2.0", nil))
			must(blocking(r.queue).Launch(r.kernel(p, "k", out), groupOf(size)))
			got := r.read(out)
			for i := range size {
				first := i / width * width
				if want := []byte{byte(min(width, size-first)), byte(i - first + 1), byte(first)}; string(got[3*i:3*i+3]) != string(want) {
					t.Fatalf("%v at width %d: work-item %d has %v, want %v", engine, width, i, got[3*i:3*i+3], want)
				}
			}
		}
	}
}
