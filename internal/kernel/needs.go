package kernel

import "clinic/internal/ir"

// ProgramVariables returns the variables at program scope that the kernel uses.
func (k *Kernel) ProgramVariables() (variables []*ir.Object) {
	for _, o := range k.source().f.Objects {
		if o != nil && o.Param == nil && o.Name != "" && !o.Internal && (o.Space == ir.Global || o.Space == ir.Constant) {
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
