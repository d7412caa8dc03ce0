package kernel

import "clinic/internal/compiler/ir"

// Function returns the kernel in object form, before any check, with the marks of Settings.Debug. Nothing may change it.
func (k *Kernel) Function() *ir.Function { return k.source().f }

// Writes reports whether the kernel may write the memory of a parameter.
func (k *Kernel) Writes(param int) bool { return k.source().writes[param] }

// WritesFound reports whether the kernel may write what Launch.Find returns.
func (k *Kernel) WritesFound() bool { return k.source().writesFound }

// Constants returns those of the kernel's program; see ir.Module.
func (k *Kernel) Constants() []*ir.Object { return k.program.constants }

// ProgramVariables returns the variables at program scope that the kernel uses.
func (k *Kernel) ProgramVariables() (variables []*ir.Object) {
	for _, o := range k.source().f.Objects {
		if o.Param == nil && o.Name != "" && !o.Internal && (o.Space == ir.Global || o.Space == ir.Constant) {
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
