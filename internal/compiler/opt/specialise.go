package opt

import (
	"encoding/binary"
	"slices"

	"clinic/internal/compiler/ir"
)

// Some built-in functions are mostly a choice among cases, which constant arguments decide: the one that decodes a
// pixel has code for each format. A kernel may call it hundreds of times with the same constants. So it is simplified
// once for those, before it is inlined, and not at each call afterwards.

// specialisations has the copies of functions that are simplified for constant arguments. The zero value is empty.
type specialisations struct {
	copies map[specialisation]*ir.Function
}

type specialisation struct {
	general   *ir.Function
	constants string // the position and the bits of each
}

// of returns a function that does the same as a callee, given some arguments.
func (s *specialisations) of(callee *ir.Function, args []*ir.Value) *ir.Function {
	var constants []byte
	for i, arg := range args {
		if arg.Op == ir.Const {
			constants = binary.AppendUvarint(binary.AppendUvarint(constants, uint64(i)), arg.Int)
		}
	}
	if constants == nil {
		return callee
	}
	key := specialisation{callee, string(constants)}
	if s.copies == nil {
		s.copies = map[specialisation]*ir.Function{}
	}
	if s.copies[key] == nil {
		s.copies[key] = specialise(callee, args)
	}
	return s.copies[key]
}

// specialise leaves a function as it is if that has calls or uses memory, as Simplify is made for the object form.
func specialise(callee *ir.Function, args []*ir.Value) *ir.Function {
	for v := range callee.Values {
		isPlain := v.Op.IsArithmetic() || v.Op.IsTerminator() || slices.Contains([]ir.Op{ir.Phi, ir.Argument}, v.Op)
		if !isPlain || v.Type == ir.Ptr {
			return callee
		}
	}
	f := callee.Clone()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Argument && args[v.Int].Op == ir.Const {
			return b.Const(v.Type, args[v.Int].Int)
		}
		return v
	})
	Simplify(f)
	return f
}
