package kernel

import (
	"errors"
	"slices"

	"clinic/internal/ir"
	"clinic/internal/memory"
)

// A VariableState is what a variable at program scope holds between launches.
type VariableState struct {
	Name    string
	Address uint64 // which other variables may hold
	Bytes   []byte
}

// programVariables returns the variables at program scope that the program's kernels can reach, in an order that its code fixes.
func (p *Program) programVariables() (objects []*ir.Object) {
	var add func(*ir.Object)
	add = func(o *ir.Object) {
		if o.Param == nil && o.Shadow == nil && (o.Space == ir.Global || o.Space == ir.Constant) && !slices.Contains(objects, o) {
			objects = append(objects, o)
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
	return objects
}

// Variables returns a copy of the variables of the kernel's program, or nil if none of them can change.
func (k *Kernel) Variables() (states []VariableState, err error) {
	defer recoverAs(&err)
	p := k.program
	if p.GlobalSize == 0 {
		return nil, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, o := range p.programVariables() {
		v, err := p.variable(o)
		if err != nil {
			return nil, err
		}
		states = append(states, VariableState{o.Name, v.address, slices.Clone(v.Bytes())})
	}
	return states, nil
}

// RestoreVariables gives a program that has not run yet what Variables returned for the same code.
func (p *Program) RestoreVariables(states []VariableState) (err error) {
	defer recoverAs(&err)
	if len(states) == 0 {
		return nil
	}
	objects := p.programVariables()
	if !slices.EqualFunc(objects, states, func(o *ir.Object, s VariableState) bool { return o.Name == s.Name && o.Size == uint64(len(s.Bytes)) }) {
		return errors.New("the program has other variables at program scope")
	}
	for i, o := range objects {
		p.variables[o] = &variable{memory.Adopt(states[i].Bytes), states[i].Address}
	}
	return nil
}

// Function returns the kernel in object form, before any check, for analyses. Nothing may change it.
func (k *Kernel) Function() *ir.Function { return k.source().f }

// Writes reports whether the kernel may write the memory of a parameter.
func (k *Kernel) Writes(param int) bool { return k.source().writes[param] }
