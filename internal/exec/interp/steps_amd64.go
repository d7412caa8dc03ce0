package interp

import "golang.org/x/sys/cpu"

// hasRoutines says whether the processor can run the functions of this file.
var hasRoutines = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512CD && cpu.X86.HasAVX512VL

// runSteps executes steps for some lanes, of which there is at least one, until it comes to one that is left to Go.
// It returns how many it has executed. The registers must be followed by MaxWidth words that may be read.
//
//go:noescape
func runSteps(first *step, registers *uint64, objects *objectMemory, lanes mask) int

// whereSet returns those of some lanes in which a register is not zero.
//
//go:noescape
func whereSet(condition *vector, lanes mask) mask

// broadcast gives some lanes of a register one value.
//
//go:noescape
func broadcast(result *vector, lanes mask, bits uint64)
