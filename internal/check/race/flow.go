package race

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A valueSet says for each value of a function, by ID, whether it belongs to the set.
type valueSet []bool

func (s valueSet) has(v *ir.Value) bool { return v.ID < len(s) && s[v.ID] }

// follows returns the values that a work-item may execute after a seed, with no stop in between. Stop may be nil.
func follows(f *ir.Function, seed, stop func(*ir.Value) bool) valueSet {
	return spread(f, seed, stop, false)
}

// precedes returns the values that a work-item may execute before a seed, with no stop in between. Stop may be nil.
func precedes(f *ir.Function, seed, stop func(*ir.Value) bool) valueSet {
	return spread(f, seed, stop, true)
}

func spread(f *ir.Function, seed, stop func(*ir.Value) bool, backwards bool) valueSet {
	reached := make(valueSet, f.ValueCount())
	entered := make([]bool, f.BlockCount()) // whether the block may be entered after a seed
	for work := slices.Clone(f.Blocks); len(work) > 0; work = work[1:] {
		b := work[0]
		values, next := slices.All(b.Values), b.Succs
		if backwards {
			values, next = slices.Backward(b.Values), b.Preds
		}
		afterSeed := entered[b.ID]
		for _, v := range values {
			reached[v.ID] = afterSeed
			afterSeed = seed(v) || afterSeed && (stop == nil || !stop(v))
		}
		for _, n := range next {
			if afterSeed && !entered[n.ID] {
				entered[n.ID] = true
				work = append(work, n)
			}
		}
	}
	return reached
}
