package interp

import "golang.org/x/sys/cpu"

// These say what the processor can run. All functions for AVX-512 are in steps_avx512_amd64.s.
var (
	hasAVX512   = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512CD && cpu.X86.HasAVX512VL
	hasRoutines = cpu.X86.HasAVX2 && cpu.X86.HasFMA
)

// runSteps executes steps for some lanes, of which there is at least one, until it comes to one that is left to Go.
// It returns how many it has executed. The registers must be followed by MaxWidth words that may be accessed.
func runSteps(first *step, registers *uint64, objects *objectMemory, lanes mask) int {
	if hasAVX512 {
		return runStepsAVX512(first, registers, objects, lanes)
	}
	return runStepsAVX2(first, registers, lanes)
}

//go:noescape
func runStepsAVX512(first *step, registers *uint64, objects *objectMemory, lanes mask) int

//go:noescape
func runStepsAVX2(first *step, registers *uint64, lanes mask) int

// whereSet returns those of some lanes in which a register is not zero.
//
//go:noescape
func whereSet(condition *vector, lanes mask) mask

// broadcast gives some lanes of a register one value.
//
//go:noescape
func broadcast(result *vector, lanes mask, bits uint64)
