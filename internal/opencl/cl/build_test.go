package cl

import (
	"bytes"
	encoding "encoding/binary"
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/spirv"
)

// idleKernel is a SPIR-V module with a kernel "k" that does nothing, and a specialisation constant 7 of 32 bits.
func idleKernel() []byte {
	words := []uint32{0x07230203, 0x10000, 0, 7, 0}
	for _, instruction := range [][]uint32{
		{17, 4}, {17, 6}, {14, 2, 2}, // capabilities, memory model
		{15, 6, 1, 'k'}, {71, 6, 1, 7}, // entry point, SpecId
		{19, 2}, {33, 3, 2}, {21, 5, 32, 0}, {50, 5, 6, 0}, // types, the constant
		{54, 2, 1, 0, 3}, {248, 4}, {253}, {56}, // the function
	} {
		words = append(append(words, uint32(len(instruction))<<16|instruction[0]), instruction[1:]...)
	}
	return must(encoding.Append(nil, littleEndian, words))
}

func TestProgramFromSPIRVRunsAndSurvivesABinary(t *testing.T) {
	if !spirv.Available() {
		t.Fatal("llvm-spirv is not installed")
	}
	r := newRig(t)
	r.refused(errorOf(r.context.NewProgramFromIL(here, []byte(kernels))), InvalidValue, "SPIR-V")
	p := must(r.context.NewProgramFromIL(here, idleKernel()))
	r.ok(p.Specialise(7, 4, r.hostValue(1, 0, 0, 0)))
	r.refused(p.Specialise(7, 1, r.hostValue(1)), InvalidValue, "size")
	r.refused(p.Specialise(8, 4, r.hostValue(1, 0, 0, 0)), InvalidSpecID, "8")
	r.refused(p.Build("-nonsense", nil), InvalidBuildOptions, "-nonsense")
	r.ok(p.Build("", nil))
	if !bytes.Equal(p.IL, idleKernel()) {
		t.Error("the program has lost its SPIR-V")
	}
	stored := must(r.context.NewProgramFromBinary(here, p.Binary()))
	r.ok(stored.Build("", nil))
	must(blocking(r.queue).Task(must(stored.NewKernel(here, "k"))))
}

func TestEachStepOfABuildHasItsOwnCodes(t *testing.T) {
	r := newRig(t)
	link := func(options string, inputs ...*Program) (*Program, error) {
		return r.context.Link(here, options, inputs, func(*Program) func() { return nil })
	}
	r.refused(r.context.NewProgram(here, "not C").Compile("", nil, nil), CompileProgramFailure, "")
	unit := r.context.NewProgram(here, kernels)
	r.refused(unit.Compile("-nonsense", nil, nil), InvalidCompilerOptions, "")
	r.ok(unit.Compile("-cl-kernel-arg-info", nil, nil))
	r.refused(errorOf(link("-nonsense", unit)), InvalidLinkerOptions, "")

	twice, err := link("", unit, unit)
	if r.refused(err, LinkProgramFailure, ""); twice.Status != BuildError || !strings.Contains(twice.Log, "put") {
		t.Errorf("the status is %d, and the log %q", twice.Status, twice.Log)
	}
	linked := must(link("", unit))
	if r.refused(linked.Build("", nil), InvalidOperation, "clLinkProgram"); !linked.HasArgInfo() {
		t.Error("linking has lost the unit's options")
	}
}
