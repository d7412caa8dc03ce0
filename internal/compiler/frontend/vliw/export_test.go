package vliw

import (
	"maps"
	"slices"

	"clinic/internal/compiler/frontend/amd"
)

// Unused returns the opcodes that a listing does not have.
func Unused(listing string) []string {
	unused := slices.Concat(slices.Collect(maps.Keys(controlOpcodes)), slices.Collect(maps.Keys(aluOpcodes)), slices.Collect(maps.Keys(fetchOpcodes)))
	for _, c := range parse(amd.Read([]byte(listing))) {
		for _, in := range slices.Concat(slices.Concat(c.bundles...), c.fetches, []*instruction{c.instruction}) {
			unused = slices.DeleteFunc(unused, func(name string) bool { return name == in.name })
		}
	}
	return unused
}

// Sources returns the number of sources that an opcode of arithmetic takes.
func Sources(name string) int { return aluOpcodes[name].arity - 1 }
