package ir

import "slices"

// Rewrite replaces values in one pass over f, in the order of f.Blocks.
//
// It calls visit for each value v, with a builder that emits just before v and that may add blocks. The arguments
// of v already reflect the replacements made so far. visit returns v to keep it, nil to remove it, or another value
// to replace it in all its uses. To emit code after v, visit appends v itself with [Builder.Append], emits the
// code, and returns v.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) {
	replaced := Replacements{}
	for _, block := range f.Blocks {
		values := block.Values
		succs := block.Succs
		block.Values = make([]*Value, 0, len(values))
		block.Succs = nil
		b := &Builder{Func: f, Block: block}
		for _, v := range values {
			replaced.ApplyTo(v)
			b.Pos = v.Pos
			v.Block = nil
			switch result := visit(b, v); {
			case result == v && v.Block == nil:
				b.Append(v)
			case result != v && result != nil:
				replaced[v] = result
			}
		}
		b.Block.Succs = succs
		for _, succ := range succs {
			succ.Preds[succ.PredIndex(block)] = b.Block
		}
	}
	replaced.Apply(f)
}

// Replacements maps values to those that take their place.
type Replacements map[*Value]*Value

// Final returns the value that v ends up as, since a replacement may itself have been replaced.
func (r Replacements) Final(v *Value) *Value {
	next := r[v]
	if next == nil {
		return v
	}
	final := r.Final(next)
	if final != next {
		r[v] = final
	}
	return final
}

// ApplyTo replaces the arguments of v.
func (r Replacements) ApplyTo(v *Value) {
	for i, arg := range v.Args {
		v.Args[i] = r.Final(arg)
	}
}

// Apply replaces the arguments of every value of f.
func (r Replacements) Apply(f *Function) {
	if len(r) == 0 {
		return
	}
	for v := range f.Values {
		r.ApplyTo(v)
	}
}

// RemoveTrivialPhis replaces each phi whose arguments are all one value, or the phi itself, by that value.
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
					replaced[phi] = only
					changed = true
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
