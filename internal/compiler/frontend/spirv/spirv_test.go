package spirv_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/spirv"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// The ids in the sample.
const (
	entry = iota + 1
	void
	boolean
	integer
	float
	pointer
	signature
	step
	enabled
	zero
	groupScope
	dividend
	divisor
	counter
	label
	chosen
	remainder
	whole
	sum
	old
	bound
)

// sample is a kernel k(global int *counter), in which each work-item adds (enabled ? step : 0) + (int)fmod(7.5f, 4.0f)
// to the counter as atomic_add does. The specialisation constant 7 is step, at first 10, and 8 is enabled, at first true.
var sample = [][]uint32{
	{17, 4}, {17, 6}, // OpCapability: Addresses, Kernel
	{14, 2, 2},          // OpMemoryModel: Physical64, OpenCL
	{15, 6, entry, 'k'}, // OpEntryPoint
	{5, counter, 'n'},   // OpName
	{71, step, 1, 7},    // OpDecorate: SpecId
	{71, enabled, 1, 8},
	{19, void},                     // OpTypeVoid
	{20, boolean},                  // OpTypeBool
	{21, integer, 32, 0},           // OpTypeInt
	{22, float, 32},                // OpTypeFloat
	{32, pointer, 5, integer},      // OpTypePointer: CrossWorkgroup
	{33, signature, void, pointer}, // OpTypeFunction
	{50, integer, step, 10},        // OpSpecConstant
	{48, boolean, enabled},         // OpSpecConstantTrue
	{43, integer, zero, 0},         // OpConstant
	{43, integer, groupScope, 2},
	{43, float, dividend, 0x40f00000},
	{43, float, divisor, 0x40800000},
	{54, void, entry, 0, signature},                     // OpFunction
	{55, pointer, counter},                              // OpFunctionParameter
	{248, label},                                        // OpLabel
	{169, integer, chosen, enabled, step, zero},         // OpSelect
	{140, float, remainder, dividend, divisor},          // OpFRem
	{110, integer, whole, remainder},                    // OpConvertFToS
	{128, integer, sum, chosen, whole},                  // OpIAdd
	{234, integer, old, counter, groupScope, zero, sum}, // OpAtomicIAdd
	{253}, {56}, // OpReturn, OpFunctionEnd
}

func assemble(order binary.ByteOrder, instructions [][]uint32) []byte {
	words := []uint32{0x07230203, 0x10000, 0, bound, 0}
	for _, instruction := range instructions {
		words = append(append(words, uint32(len(instruction))<<16|instruction[0]), instruction[1:]...)
	}
	data, _ := binary.Append(nil, order, words)
	return data
}

func parse(t *testing.T, order binary.ByteOrder, instructions [][]uint32) *spirv.Module {
	t.Helper()
	module, err := spirv.Parse(assemble(order, instructions))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func needTranslator(t *testing.T) {
	t.Helper()
	if _, _, err := spirv.Translator(); err != nil {
		t.Fatal(err)
	}
}

// count runs the sample in two groups of one.
func count(t *testing.T, module *spirv.Module) uint32 {
	t.Helper()
	code, err := module.Bitcode()
	if err != nil {
		t.Fatal(err)
	}
	program, err := kernel.Load(code, kernel.Settings{Checks: options.Default().Checks, Engine: options.Interp, Threads: 1, WavefrontSize: 32})
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	k, data := program.Kernels[0], make([]byte, 4)
	result, err := k.Run(&kernel.Launch{
		Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{2, 1, 1}, Local: [3]uint64{1, 1, 1}},
		Args: []kernel.Arg{{Buffer: &memory.View{Allocation: memory.Adopt(data), Size: 4}}},
	})
	if err != nil || len(result.Findings) > 0 || k.Params[0].Name != "n" {
		t.Fatalf("got %v and %+v, with %+v", err, result.Findings, k.Params[0])
	}
	return binary.LittleEndian.Uint32(data)
}

func TestSpecialisedKernelsRun(t *testing.T) {
	needTranslator(t)
	module := parse(t, binary.BigEndian, sample)
	if got := count(t, module); got != 26 {
		t.Errorf("got %d at first, want 26", got)
	}
	for _, c := range []struct {
		id    uint32
		value []byte
		want  uint32
	}{{7, []byte{0, 1, 0, 0}, 518}, {8, []byte{0}, 6}, {8, []byte{2}, 518}} {
		if err := module.Specialise(c.id, c.value); err != nil {
			t.Fatal(err)
		}
		if got := count(t, module); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestWrongConstants(t *testing.T) {
	module := parse(t, binary.LittleEndian, sample)
	if err := module.Specialise(9, []byte{0}); !errors.Is(err, spirv.ErrUnknownConstant) {
		t.Errorf("got %v for an unknown id", err)
	}
	if err := module.Specialise(7, []byte{0}); !errors.Is(err, spirv.ErrConstantSize) {
		t.Errorf("got %v for a byte", err)
	}
}

func TestWrongModules(t *testing.T) {
	good, narrow := assemble(binary.LittleEndian, sample), slices.Clone(sample)
	narrow[2] = []uint32{14, 1, 2}
	for want, data := range map[string][]byte{
		"not SPIR-V":       []byte("kernel void k(int n) {}\n"),
		"is not SPIR-V":    nil,
		"cut short":        good[:len(good)-12],
		"64-bit addresses": assemble(binary.LittleEndian, narrow),
	} {
		if _, err := spirv.Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTranslatorsFailureIsAnError(t *testing.T) {
	needTranslator(t)
	withoutTypes := slices.Concat(sample[:7], sample[13:])
	if _, err := parse(t, binary.LittleEndian, withoutTypes).Bitcode(); err == nil || !strings.HasPrefix(err.Error(), "error: the SPIR-V") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(assemble(binary.LittleEndian, sample), uint32(7), []byte{1, 0, 0, 0})
	f.Add(assemble(binary.BigEndian, sample), uint32(8), []byte{0})
	f.Fuzz(func(t *testing.T, data []byte, id uint32, value []byte) {
		module, err := spirv.Parse(data)
		if err != nil {
			return
		}
		if !spirv.Is(data) {
			t.Error("a module is not recognised")
		}
		if err := module.Specialise(id, value); err != nil && !errors.Is(err, spirv.ErrUnknownConstant) && !errors.Is(err, spirv.ErrConstantSize) {
			t.Error(err)
		}
	})
}
