package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/exec/objects"
)

// A VariableState is what a variable at program scope holds between launches.
type VariableState struct {
	Name    string
	Address uint64 // which other variables may hold
	Bytes   []byte
}

// reachableVariables returns the variables at program scope that the program's kernels can reach.
// The same code always gives the same order.
func (p *Program) reachableVariables() (reached []*ir.Object) {
	var add func(*ir.Object)
	add = func(o *ir.Object) {
		if objects.IsAtProgramScope(o) && !slices.Contains(reached, o) {
			reached = append(reached, o)
			for _, link := range o.Links {
				add(link.Target)
			}
		}
	}
	for _, k := range p.Kernels {
		for _, o := range k.source().f.Objects[1:] {
			add(o)
		}
	}
	return reached
}

// Variables returns a copy of the variables of the kernel's program, or nil if none of them can change.
func (k *Kernel) Variables() (states []VariableState, err error) {
	defer fault.Recover(&err)
	p := k.program
	if p.GlobalSize == 0 {
		return nil, nil
	}
	for _, o := range p.reachableVariables() {
		v, err := p.variables.Get(o)
		if err != nil {
			return nil, err
		}
		states = append(states, VariableState{o.Name, v.KernelAddress, slices.Clone(v.Bytes())})
	}
	return states, nil
}

// ActsAsOnFreshVariables reports whether the kernel would do the same in a newly loaded copy of its program, and leave
// that copy unchanged. That is so if it writes no variable at program scope, and if those that it reads hold their
// initial values, with no pointer among them.
func (k *Kernel) ActsAsOnFreshVariables() bool {
	f, variables := k.Function(), k.ProgramVariables()
	if !slices.ContainsFunc(variables, func(o *ir.Object) bool { return o.Space == ir.Global }) {
		return true
	}
	for v := range f.Values {
		if !v.Op.IsAccess() {
			continue
		}
		targets, _ := f.Targets(v.Args[0])
		for _, o := range targets {
			canChange := o.Space == ir.Global && slices.Contains(variables, o)
			if canChange && (v.Op != ir.Read || len(o.Links) > 0 || k.program.variables.HasChanged(o)) {
				return false
			}
		}
	}
	return true
}

// RestoreVariables gives a program that has not run yet what Variables returned for the same code.
func (p *Program) RestoreVariables(states []VariableState) (err error) {
	defer fault.Recover(&err)
	if len(states) == 0 {
		return nil
	}
	variables := p.reachableVariables()
	fits := func(o *ir.Object, s VariableState) bool { return o.Name == s.Name && o.Size == uint64(len(s.Bytes)) }
	if !slices.EqualFunc(variables, states, fits) {
		return errors.New("the program has other variables at program scope")
	}
	for i, o := range variables {
		p.variables.Adopt(o, states[i].Bytes, states[i].Address)
	}
	return nil
}

// RestoreVariablesByName is RestoreVariables for an edited program. Its constants keep their own values, and so do the
// variables that are new.
func (p *Program) RestoreVariablesByName(states []VariableState) (err error) {
	defer fault.Recover(&err)
	states = slices.Clone(states)
	for _, o := range p.reachableVariables() {
		i := slices.IndexFunc(states, func(s VariableState) bool { return s.Name == o.Name })
		if i < 0 || o.Space != ir.Global {
			continue
		}
		if size := len(states[i].Bytes); uint64(size) != o.Size {
			return fmt.Errorf("the variable '%s' had %d bytes, and now has %d", o.Name, size, o.Size)
		}
		p.variables.Adopt(o, states[i].Bytes, states[i].Address)
		states = slices.Delete(states, i, i+1) // static variables of several functions may share a name
	}
	return nil
}

// Variable returns the memory of a __global variable that the program exports under some name.
//
// A runtime of SYCL mangles even a name that the compiler has left plain, and puts a prefix before that of a static variable.
func (p *Program) Variable(symbol string) ([]byte, error) {
	_, withoutPrefix, _ := strings.Cut(symbol, "____")
	o := cmp.Or(p.exported[symbol], p.exported[demangle.Filter(symbol)], p.exported["_"+strings.TrimLeft(withoutPrefix, "_")])
	if o == nil {
		return nil, fmt.Errorf("the program has no __global variable '%s'", symbol)
	}
	v, err := p.variables.Get(o)
	if err != nil {
		return nil, err
	}
	return v.Bytes(), nil
}
