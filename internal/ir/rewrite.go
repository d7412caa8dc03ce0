package ir

// Rewrite replaces values in one pass over f, in the order of f.Blocks.
//
// It calls visit for each value with a builder that stands just before it, and that may add blocks.
// The visitor returns v to keep it, nil to drop it, or a value that replaces it everywhere. To emit
// something after v, it appends v itself and returns it. Replacements made so far are already in v.Args.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) {
	replaced := Replacements{}
	for _, block := range f.Blocks {
		values, succs := block.Values, block.Succs
		block.Values, block.Succs = make([]*Value, 0, len(values)), nil
		b := &Builder{Func: f, Block: block}
		for _, v := range values {
			replaced.ApplyTo(v)
			b.Pos, v.Block = v.Pos, nil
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

// Final follows replacements from v to their end.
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
