package ir

import "slices"

// A Variable is something that is assigned more than once, on its way to SSA form.
type Variable struct {
	Type Type
	// Initial gives the value where the function starts. If it is nil, that is zero.
	Initial func(b *Builder) *Value

	atEnd map[*Block]*Value
}

// An SSA turns variables into values and phis, after Braun et al., "Simple and Efficient
// Construction of Static Single Assignment Form". Call Set and Get in the order of each
// block's values, for the blocks in any order, and then Finish once the edges are final.
type SSA struct {
	Func *Function

	pending []pendingPhi
}

type pendingPhi struct {
	phi      *Value
	variable *Variable
}

// Set assigns to a variable.
func (s *SSA) Set(variable *Variable, in *Block, v *Value) {
	if variable.atEnd == nil {
		variable.atEnd = map[*Block]*Value{}
	}
	variable.atEnd[in] = v
}

// Get returns the current value of a variable.
func (s *SSA) Get(variable *Variable, in *Block) *Value {
	if v := variable.atEnd[in]; v != nil {
		return v
	}
	phi := s.Func.NewValue(Phi, variable.Type)
	phi.Block = in
	s.pending = append(s.pending, pendingPhi{phi, variable})
	s.Set(variable, in, phi)
	return phi
}

// Finish adds the phis that are needed.
func (s *SSA) Finish() {
	phis, initial := map[*Block][]*Value{}, Replacements{}
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		phi, variable := s.pending[0].phi, s.pending[0].variable
		if len(phi.Block.Preds) == 0 {
			initial[phi] = s.Func.Const(phi.Type, 0)
			if variable.Initial != nil {
				s.Func.Before(phi.Block.Values[0], func(b *Builder) { initial[phi] = variable.Initial(b) })
			}
			continue
		}
		for _, pred := range phi.Block.Preds {
			for variable.atEnd[pred] == nil && len(pred.Preds) == 1 {
				pred = pred.Preds[0]
			}
			phi.Args = append(phi.Args, s.Get(variable, pred))
		}
		phis[phi.Block] = append(phis[phi.Block], phi)
	}
	for b, added := range phis {
		b.Values = slices.Insert(b.Values, 0, added...)
	}
	initial.Apply(s.Func)
	s.Func.RemoveTrivialPhis()
}

// RemoveTrivialPhis replaces each phi that can only be one value by that value.
func (f *Function) RemoveTrivialPhis() {
	replaced := Replacements{}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if replaced[phi] != nil {
					continue
				}
				replaced.ApplyTo(phi)
				if only := onlyArgument(phi); only != nil {
					replaced[phi], changed = only, true
				}
			}
		}
	}
	if len(replaced) == 0 {
		return
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Phi && replaced[v] != nil })
	}
	replaced.Apply(f)
}

func onlyArgument(phi *Value) (only *Value) {
	for _, arg := range phi.Args {
		if arg != phi && arg != only {
			if only != nil {
				return nil
			}
			only = arg
		}
	}
	return only
}
