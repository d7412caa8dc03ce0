package amdil

import (
	"maps"
	"slices"

	"clinic/internal/compiler/frontend/amd"
)

// Unused returns the opcodes that a program does not have.
func Unused(program string) []string {
	unused := maps.Clone(opcodes)
	for _, line := range amd.Read([]byte(program)).Lines {
		delete(unused, parseInstruction(line).name)
	}
	return slices.Sorted(maps.Keys(unused))
}

// Sources returns the number of sources that an opcode of arithmetic takes.
func Sources(name string) int { return opcodes[name].arity - 1 }
