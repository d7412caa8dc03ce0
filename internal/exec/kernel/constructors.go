package kernel

import (
	"slices"

	"clinic/internal/compiler/engine"
)

// In C++ for OpenCL, a variable at program scope may have a constructor. Clang gathers those of each translation unit
// in a kernel, which one work-item must run before any other kernel. That happens when the program is loaded. What the
// constructors print and find counts as part of the program's first launch.

// construct runs the constructors.
func (p *Program) construct() error {
	if len(p.constructors) == 0 {
		return nil
	}
	var all Result
	one := [3]uint64{1, 1, 1}
	for _, k := range p.constructors {
		result, err := k.Run(&Launch{Grid: engine.Grid{Dimensions: 1, Global: one, Local: one}})
		if err != nil {
			return err
		}
		all.Findings = append(all.Findings, result.Findings...)
		all.Output = append(all.Output, result.Output...)
	}
	p.constructed.Store(&all)
	return nil
}

// addConstruction puts what the constructors have left before a launch's result, unless an earlier launch has taken it.
func (p *Program) addConstruction(result *Result) {
	if len(p.constructors) == 0 {
		return
	}
	if constructed := p.constructed.Swap(nil); constructed != nil {
		result.Findings = slices.Concat(constructed.Findings, result.Findings)
		result.Output = slices.Concat(constructed.Output, result.Output)
	}
}
