package builtins

import "clinic/internal/compiler/ir"

// copyForRequiredSizes gives the kernels that require another size of sub-group than the device's their own copies of
// the functions that use sub-groups, as kernels with different sizes may share those. It returns each copy's size.
func copyForRequiredSizes(module *ir.Module, deviceSize int) map[*ir.Function]int {
	type use struct {
		f    *ir.Function
		size int
	}
	copies := map[use]*ir.Function{}
	sizes := map[*ir.Function]int{}
	var redirectCalls func(f *ir.Function, size int)
	redirectCalls = func(f *ir.Function, size int) {
		for v := range f.Values {
			callee, isCall := v.Aux.(*ir.Function)
			if !isCall || len(callee.Blocks) == 0 || !usesSubGroups(callee, map[*ir.Function]bool{}) {
				continue
			}
			if copies[use{callee, size}] == nil {
				own := callee.Clone()
				copies[use{callee, size}] = own
				sizes[own] = size
				module.Functions = append(module.Functions, own)
				redirectCalls(own, size)
			}
			v.Aux = copies[use{callee, size}]
		}
	}
	for _, k := range module.Kernels {
		if size := k.RequiredSubGroupSize; size != 0 && size != deviceSize {
			redirectCalls(k.Entry, size)
		}
	}
	return sizes
}
