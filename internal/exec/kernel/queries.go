package kernel

import (
	"cmp"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/objects"
)

// Settings returns those with which the kernel's program was loaded. Nothing may change them.
func (k *Kernel) Settings() *Settings { return &k.program.settings }

// Program returns the program that the kernel is a part of.
func (k *Kernel) Program() *Program { return k.program }

// WavefrontSize returns the size of the kernel's wavefronts, and so of its sub-groups.
func (k *Kernel) WavefrontSize() int {
	return cmp.Or(k.RequiredSubGroupSize, k.program.settings.WavefrontSize)
}

// SubGroupCount returns the number of sub-groups in a work-group of some size. Each but the last is a whole wavefront.
func (k *Kernel) SubGroupCount(groupSize uint64) uint64 {
	size := uint64(k.WavefrontSize())
	return (groupSize + size - 1) / size
}

// Function returns the kernel in object form, before any check, with the marks of Settings.Debug.
// Nothing may change it.
func (k *Kernel) Function() *ir.Function { return k.source().f }

// Writes reports whether the kernel may write the memory of a parameter.
func (k *Kernel) Writes(param int) bool { return k.source().writes[param] }

// WritesFound reports whether the kernel may write what Launch.Find returns.
func (k *Kernel) WritesFound() bool { return k.source().writesFound }

// Constants returns the named constants of the kernel's program; see ir.Module.
func (k *Kernel) Constants() []*ir.Object { return k.program.constants }

// ProgramVariables returns the variables at program scope that the kernel uses.
func (k *Kernel) ProgramVariables() (variables []*ir.Object) {
	for _, o := range k.source().f.Objects {
		if objects.IsAtProgramScope(o) && o.Name != "" && !o.Internal {
			variables = append(variables, o)
		}
	}
	return variables
}

// Accesses yields each access of the source to memory, with its place.
func (k *Kernel) Accesses(yield func(ir.Extent, *ir.Pos) bool) {
	for v := range k.source().f.Values {
		if v.Op == ir.Touch && !yield(v.Aux.(ir.Extent), v.Pos) {
			return
		}
	}
}
