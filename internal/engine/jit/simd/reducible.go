package simd

import (
	"slices"

	"clinic/internal/ir"
)

// MakeReducible leaves no loop with several ways in, for any compiler that runs work-items as lanes.
func MakeReducible(f *ir.Function) {
	if slices.ContainsFunc(f.Sort().Loops, func(l *ir.Loop) bool { return l.Irreducible }) {
		normalizeLoops(f)
	}
}
