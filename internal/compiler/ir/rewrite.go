package ir

import "slices"

// Rewrite replaces values in one pass over f, in the order of f.Blocks.
//
// It calls visit for each value v, with a builder that emits just before v and that may add blocks. The arguments
// of v already reflect the replacements made so far. visit returns v to keep it, nil to remove it, or another value
// to replace it in all its uses. To emit code after v, visit appends v itself with [Builder.Append], emits the
// code, and returns v.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) {
	var replaced Replacements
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
				replaced.reserve(f.valueCount)
				replaced.Set(v, result)
			}
		}
		b.Block.Succs = succs
		for _, succ := range succs {
			succ.Preds[succ.PredIndex(block)] = b.Block
		}
	}
	replaced.Apply(f)
}

// Replacements maps values of one function to those that take their place. The zero value is empty.
type Replacements struct {
	byID []*Value
}

// Set records that another value takes the place of v.
func (r *Replacements) Set(v, replacement *Value) {
	if v.ID >= len(r.byID) {
		r.byID = append(r.byID, make([]*Value, 2*v.ID+1-len(r.byID))...)
	}
	r.byID[v.ID] = replacement
}

// reserve makes room for so many IDs at once, unless something has been set already.
func (r *Replacements) reserve(count int) {
	if r.byID == nil {
		r.byID = make([]*Value, count)
	}
}

// Has reports whether v is replaced.
func (r *Replacements) Has(v *Value) bool { return v.ID < len(r.byID) && r.byID[v.ID] != nil }

// Final returns the value that v ends up as, since a replacement may itself have been replaced.
func (r *Replacements) Final(v *Value) *Value {
	if !r.Has(v) {
		return v
	}
	r.byID[v.ID] = r.Final(r.byID[v.ID])
	return r.byID[v.ID]
}

// ApplyTo replaces the arguments of v.
func (r *Replacements) ApplyTo(v *Value) {
	for i, arg := range v.Args {
		if r.Has(arg) {
			v.Args[i] = r.Final(arg)
		}
	}
}

// Apply replaces the arguments of every value of f.
func (r *Replacements) Apply(f *Function) {
	if len(r.byID) == 0 {
		return
	}
	for v := range f.Values {
		r.ApplyTo(v)
	}
}

// RemoveTrivialPhis replaces each phi whose arguments are all one value, or the phi itself, by that value.
func (f *Function) RemoveTrivialPhis() {
	var replaced Replacements
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if replaced.Has(phi) {
					continue
				}
				replaced.ApplyTo(phi)
				if only := onlyArgument(phi); only != nil {
					replaced.reserve(f.valueCount)
					replaced.Set(phi, only)
					changed = true
				}
			}
		}
	}
	if len(replaced.byID) == 0 {
		return
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Phi && replaced.Has(v) })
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
