package kernel

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
)

// A variable is the memory of an object at program scope.
type variable struct {
	*memory.Allocation
	address uint64
}

// variable returns the memory of an object at program scope. The caller holds the mutex.
func (p *Program) variable(o *ir.Object) (*variable, error) {
	if v := p.variables[o]; v != nil {
		return v, nil
	}
	allocation, err := memory.Allocate(o.Size)
	if err != nil {
		return nil, err
	}
	v := &variable{allocation, o.Space.MadeUpAddress(maxObjects + len(p.variables))}
	p.variables[o] = v
	copy(v.Bytes(), o.Data)
	v.MarkWritten(memory.Range{End: o.Size})
	for _, link := range o.Links {
		target, err := p.variable(link.Target)
		if err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint64(v.Bytes()[link.At:], target.address+link.Offset)
	}
	return v, nil
}

// A VariableState is what a variable at program scope holds between launches.
type VariableState struct {
	Name    string
	Address uint64 // which other variables may hold
	Bytes   []byte
}

// reachableVariables returns the variables at program scope that the program's kernels can reach, in an order that its code fixes.
func (p *Program) reachableVariables() (objects []*ir.Object) {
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
	defer fault.Recover(&err)
	p := k.program
	if p.GlobalSize == 0 {
		return nil, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, o := range p.reachableVariables() {
		v, err := p.variable(o)
		if err != nil {
			return nil, err
		}
		states = append(states, VariableState{o.Name, v.address, slices.Clone(v.Bytes())})
	}
	return states, nil
}

// ActsAsOnFreshVariables reports whether the kernel would do the same in a new build of its program, and leave that as new:
// it writes no variable at program scope, and those that it reads hold their initial values, with no pointer among them.
func (k *Kernel) ActsAsOnFreshVariables() bool {
	f, variables := k.Function(), k.ProgramVariables()
	if !slices.ContainsFunc(variables, func(o *ir.Object) bool { return o.Space == ir.Global }) {
		return true
	}
	k.program.mutex.Lock()
	defer k.program.mutex.Unlock()
	for v := range f.Values {
		if !v.Op.IsAccess() {
			continue
		}
		targets, _ := f.Targets(v.Args[0])
		for _, o := range targets {
			if o.Space == ir.Global && slices.Contains(variables, o) && (v.Op != ir.Read || len(o.Links) > 0 || k.program.hasChanged(o)) {
				return false
			}
		}
	}
	return true
}

// hasChanged reports whether a variable without links has lost its initial contents. The caller holds the mutex.
func (p *Program) hasChanged(o *ir.Object) bool {
	v := p.variables[o]
	if v == nil {
		return false
	}
	rest, same := bytes.CutPrefix(v.Bytes(), o.Data)
	return !same || len(bytes.TrimLeft(rest, "\x00")) > 0
}

// RestoreVariables gives a program that has not run yet what Variables returned for the same code.
func (p *Program) RestoreVariables(states []VariableState) (err error) {
	defer fault.Recover(&err)
	if len(states) == 0 {
		return nil
	}
	objects := p.reachableVariables()
	if !slices.EqualFunc(objects, states, func(o *ir.Object, s VariableState) bool { return o.Name == s.Name && o.Size == uint64(len(s.Bytes)) }) {
		return errors.New("the program has other variables at program scope")
	}
	for i, o := range objects {
		p.variables[o] = &variable{memory.Adopt(states[i].Bytes), states[i].Address}
	}
	return nil
}
