package limit_test

import (
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
)

const source = `
__constant int table[4] = {1, 2, 3, 4};
__kernel void pair(__global int *a, __global int *b) { *a = *b; }
__kernel void lookup(__global int *a) { *a = table[*a]; }
__kernel void constants(__global int *a, __constant int *b, __constant int *c) { *a = *b + *c; }
__kernel void scratch(__local int *given) { __local int own[4]; own[*given] = 1; }
__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eights(__local int *given) { *given = 1; }
__kernel void values(long4 a, char b) {}
__kernel void images(read_only image2d_t a, write_only image2d_t b, sampler_t s) {}
__kernel void bytes(__global char *a) { *a = 1; }
`

// kernels returns those of the source, by name. They allow groups that are cut short.
func kernels(t *testing.T) map[string]*kernel.Kernel {
	t.Helper()
	d, o := device.Default(), options.Default()
	o.Engine = options.Interp
	output, _, err := limit.Compile(&d, openclc.Input{Source: source, Options: "-cl-std=CL3.0"})
	if err != nil {
		t.Fatal(err, output.Log)
	}
	program, err := kernel.Load(output.Bitcode, job.Settings(&o, &d))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Release)
	byName := map[string]*kernel.Kernel{}
	for _, k := range program.Kernels {
		byName[k.Name] = k
	}
	return byName
}

// chosenDevice returns the default device, as if the user had asked for it.
func chosenDevice() *device.Device {
	d := device.Default()
	d.Chosen, d.Name = "test", "test GPU"
	return &d
}

// sixGroups has six groups of 4 by 2 work-items.
var sixGroups = engine.Grid{Dimensions: 2, Global: [3]uint64{12, 4, 1}, Local: [3]uint64{4, 2, 1}}

// launchWith gives every parameter 100 bytes of its own, whether it takes a buffer or local memory.
func launchWith(k *kernel.Kernel, grid engine.Grid) *kernel.Launch {
	launch := &kernel.Launch{Grid: grid}
	for _, param := range k.Params {
		if param.Kind == ir.LocalParam {
			launch.Args = append(launch.Args, kernel.Arg{LocalSize: 100})
			continue
		}
		view := &memory.View{Allocation: memory.Adopt(make([]byte, 100)), Size: 100}
		launch.Args = append(launch.Args, kernel.Arg{Buffer: view})
	}
	return launch
}

func expect(t *testing.T, b *limit.Breach, kind limit.Kind, text string) {
	t.Helper()
	if b == nil || b.Kind != kind || !strings.Contains(b.Message, text) {
		t.Fatalf("want a breach of kind %d with %q, got %+v", kind, text, b)
	}
}

// Each limit lets a launch pass that needs exactly as much, and refuses it if the limit is one less.
func TestEachLimitIsExact(t *testing.T) {
	all := kernels(t)
	for _, c := range []struct {
		kernel string
		need   uint64
		set    func(d *device.Device, n uint64)
		kind   limit.Kind
		query  string
	}{
		{"pair", 8, func(d *device.Device, n uint64) { d.MaxGroupSize = n },
			limit.GroupSize, "CL_KERNEL_WORK_GROUP_SIZE"},
		{"pair", 2, func(d *device.Device, n uint64) { d.MaxGroupShape[1] = n },
			limit.GroupShape, "CL_DEVICE_MAX_WORK_ITEM_SIZES"},
		{"pair", 200, func(d *device.Device, n uint64) { d.GlobalMemory = n },
			limit.GlobalMemory, "CL_DEVICE_GLOBAL_MEM_SIZE"},
		{"scratch", 116, func(d *device.Device, n uint64) { d.LocalMemory = n },
			limit.LocalMemory, "CL_DEVICE_LOCAL_MEM_SIZE"},
		{"scratch", 8, func(d *device.Device, n uint64) { d.MaxGroupSizeWithLocalMemory = n },
			limit.GroupSize, "CL_KERNEL_WORK_GROUP_SIZE"},
		{"constants", 100, func(d *device.Device, n uint64) { d.MaxConstantBuffer = n },
			limit.Resources, "argument 'b'"},
		{"lookup", 16, func(d *device.Device, n uint64) { d.MaxConstantBuffer = n },
			limit.Resources, "variable 'table'"},
		{"constants", 2, func(d *device.Device, n uint64) { d.MaxConstantArgs = uint32(n) },
			limit.Resources, "CL_DEVICE_MAX_CONSTANT_ARGS"},
		{"values", 33, func(d *device.Device, n uint64) { d.MaxParameterSize = n },
			limit.Resources, "CL_DEVICE_MAX_PARAMETER_SIZE"},
		{"images", 1, func(d *device.Device, n uint64) { d.MaxReadImages = uint32(n) },
			limit.Resources, "CL_DEVICE_MAX_READ_IMAGE_ARGS"},
		{"images", 1, func(d *device.Device, n uint64) { d.MaxWriteImages = uint32(n) },
			limit.Resources, "CL_DEVICE_MAX_WRITE_IMAGE_ARGS"},
		{"images", 1, func(d *device.Device, n uint64) { d.MaxSamplers = uint32(n) },
			limit.Resources, "CL_DEVICE_MAX_SAMPLERS"},
	} {
		t.Run(c.kernel+" "+c.query, func(t *testing.T) {
			d, k := chosenDevice(), all[c.kernel]
			c.set(d, c.need)
			if b := limit.Launch(d, k, launchWith(k, sixGroups)); b != nil {
				t.Errorf("at the limit: %s", b.Message)
			}
			c.set(d, c.need-1)
			b := limit.Launch(d, k, launchWith(k, sixGroups))
			expect(t, b, c.kind, c.query)
			if !b.Refuses() || b.Kernel != c.kernel || !strings.Contains(b.Message, "on the test GPU") {
				t.Errorf("got %+v", b)
			}
		})
	}
}

func TestMemoryThatArgumentsShareCountsOnce(t *testing.T) {
	d, k := chosenDevice(), kernels(t)["pair"]
	d.GlobalMemory = 100
	launch := launchWith(k, sixGroups)
	launch.Args[1].Buffer = &memory.View{Allocation: launch.Args[0].Buffer.Allocation, Size: 60}
	if b := limit.Launch(d, k, launch); b != nil {
		t.Error(b.Message)
	}
}

func TestLocalMemoryLowersTheGroupSizeUnlessOneIsRequired(t *testing.T) {
	d, all := chosenDevice(), kernels(t)
	d.MaxGroupSizeWithLocalMemory = 4
	for name, lowered := range map[string]bool{"scratch": true, "eights": false, "pair": false} {
		if got := limit.MaxGroupSize(d, all[name]); (got == 4) != lowered {
			t.Errorf("'%s' may have groups of %d", name, got)
		}
	}
}

func TestEmulatedLocalMemoryOnlyWarns(t *testing.T) {
	d, k := chosenDevice(), kernels(t)["scratch"]
	d.LocalMemoryKind = device.Emulated
	d.MaxAllocation = 6 * 116
	if b := limit.Launch(d, k, launchWith(k, sixGroups)); b != nil {
		t.Error(b.Message)
	}
	d.MaxAllocation--
	b := limit.Launch(d, k, launchWith(k, sixGroups))
	expect(t, b, limit.LocalMemory, "116 bytes in each of 6 work-groups")
	if b.Refuses() {
		t.Error("the launch is refused")
	}
}

func TestWhatOlderDevicesLack(t *testing.T) {
	all := kernels(t)
	uneven, shifted := sixGroups, sixGroups
	uneven.Global[0]++
	shifted.Offset[1] = 1
	old := chosenDevice()
	old.OpenCL = "1.0"
	old.NonUniformGroups = false
	old.Extensions = nil
	for _, c := range []struct {
		kernel string
		grid   engine.Grid
		kind   limit.Kind
		text   string
	}{
		{"pair", uneven, limit.GroupSize, "does not divide the global size (13, 4)"},
		{"pair", shifted, limit.GlobalOffset, "needs OpenCL 1.1"},
		{"bytes", sixGroups, limit.Resources, device.ByteStores},
	} {
		k := all[c.kernel]
		expect(t, limit.Launch(old, k, launchWith(k, c.grid)), c.kind, c.text)
		if b := limit.Launch(chosenDevice(), k, launchWith(k, c.grid)); b != nil {
			t.Errorf("on a new device: %s", b.Message)
		}
	}
}

func TestOnlyAChosenDeviceIsNamed(t *testing.T) {
	unchosen := device.Default()
	for d, kind := range map[*device.Device]finding.Kind{&unchosen: finding.APIMisuse, chosenDevice(): finding.DeviceLimit} {
		if b := limit.Buffer(d, d.MaxAllocation); b != nil {
			t.Error(b.Message)
		}
		b := limit.Buffer(d, d.MaxAllocation+1)
		expect(t, b, limit.Allocation, fmt.Sprint(d.MaxAllocation))
		if b.Finding.Kind != kind || strings.Contains(b.Message, d.Name) != (d.Chosen != "") {
			t.Errorf("got %+v", b)
		}
	}
}

func TestFailedBuildNamesWhatTheDeviceLacks(t *testing.T) {
	d, err := device.Load("hd7770")
	if err != nil {
		t.Fatal(err)
	}
	_, b, err := limit.Compile(&d, openclc.Input{Source: "kernel void k() {}", Options: "-cl-std=CL2.0"})
	expect(t, b, limit.Language, "needs OpenCL C 2.0")
	if err == nil {
		t.Error("the build has succeeded")
	}
	if _, b, err = limit.Compile(&d, openclc.Input{Source: "not C"}); b != nil || err == nil {
		t.Errorf("a source that no device builds gives %+v and %v", b, err)
	}
}
