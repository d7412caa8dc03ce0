package opt

import (
	"cmp"
	"math"
	"slices"

	"clinic/internal/compiler/ir"
)

// Mark adds what a debugger needs to a function in pointer form that is not inlined yet: where its variables are,
// where its lines start, and where its calls return. It goes by positions and named objects alone.
func Mark(f *ir.Function) {
	if len(f.Blocks) == 0 {
		return
	}
	cfg := f.Sort()
	body, formals := prologue(f)
	starts := findStatements(cfg, body)
	var header *ir.Pos
	if len(starts) > 0 {
		header = cmp.Or(f.Blocks[0].Values[0].Pos, starts[0].Pos)
	}
	variables := namedVariables(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v == body {
			declare(b, variables, formals)
		}
		if len(starts) > 0 && v == starts[0] {
			b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Statement, Header: header})
			starts, header = starts[1:], nil
		}
		if callee, ok := v.Aux.(*ir.Function); ok && len(callee.Blocks) > 0 && v.Pos != nil {
			b.Append(v)
			markReturned(b, v, callee)
		}
		if v.Op == ir.Return && f.Result != nil {
			for i, part := range v.Args {
				b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Assign, Object: f.Result, Offset: f.ResultOffsets[i], Pointer: part.Type == ir.Ptr}, part)
			}
		}
		return v
	})
}

func markReturned(b *ir.Builder, call *ir.Value, callee *ir.Function) {
	marker := ir.Marker{Kind: ir.Returned, Object: callee.Result, Pointer: callee.Result != nil && len(callee.Results) == 0}
	if marker.Pointer {
		b.EmitAux(ir.Mark, ir.Void, marker, call.Args[0])
	} else {
		b.EmitAux(ir.Mark, ir.Void, marker)
	}
}

func declare(b *ir.Builder, variables []*ir.Object, formals map[*ir.Object]uint64) {
	// Parameters come in their own order, though the code copies those that are structs first.
	rank := func(o *ir.Object) uint64 {
		if argument, formal := formals[o]; formal {
			return argument
		}
		return math.MaxUint64
	}
	slices.SortStableFunc(variables, func(a, b *ir.Object) int { return cmp.Compare(rank(a), rank(b)) })
	for _, o := range variables {
		_, formal := formals[o]
		b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Declare, Object: o, Formal: formal, Pointer: true}, b.EmitAux(ir.Addr, ir.Ptr, o))
	}
	if o := b.Func.Returned; o != nil {
		b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Declare, Object: o, Pointer: true}, b.EmitInt(ir.Argument, ir.Ptr, 0))
	}
}

func namedVariables(f *ir.Function) (variables []*ir.Object) {
	for v := range f.Values {
		if o, _ := v.Aux.(*ir.Object); v.Op == ir.Addr && o.Space == ir.Private && o.Name != "" && !slices.Contains(variables, o) {
			variables = append(variables, o)
		}
	}
	return variables
}

// prologue returns the first value after those that put a function's arguments into variables, and the variables, each with the number of an argument that it gets.
func prologue(f *ir.Function) (body *ir.Value, formals map[*ir.Object]uint64) {
	// root leads from a pointer to its object, and from a converted or addressed argument to that.
	root := func(v *ir.Value) *ir.Value {
		for v.Op == ir.Access || v.Op == ir.PtrAdd || len(v.Args) == 1 && v.Op.IsArithmetic() {
			v = v.Args[0]
		}
		return v
	}
	entry, start := f.Blocks[0].Values, 0
	formals = map[*ir.Object]uint64{}
	for i, v := range entry {
		if (v.Op == ir.Store || v.Op == ir.Copy) && root(v.Args[0]).Op == ir.Addr && root(v.Args[1]).Op == ir.Argument {
			formals[root(v.Args[0]).Aux.(*ir.Object)], start = root(v.Args[1]).Int, i+1
		}
	}
	for !isCode(entry[start]) {
		start++
	}
	return entry[start], formals
}

// isCode reports whether a value does something, other than making room for variables.
func isCode(v *ir.Value) bool {
	return v.Op != ir.Begin && v.Op != ir.Addr && v.Op != ir.Argument && v.Op != ir.Phi && v.Op != ir.Extract
}

type line struct {
	file   string
	number int
}

func lineOf(v *ir.Value) line { return line{v.Pos.File, v.Pos.Line} }

// findStatements returns the values that start a line, in order. A line starts once each time that control comes to
// it, however its operations are spread among those of others, and again in each round of a loop.
func findStatements(cfg *ir.CFG, body *ir.Value) (starts []*ir.Value) {
	started := map[line][]*ir.Block{}
	for _, b := range cfg.Order {
		values, loop := b.Values, cfg.LoopOf(b)
		if b == body.Block {
			values = values[slices.Index(values, body):]
		}
		covers := func(earlier *ir.Block) bool {
			return cfg.Dominates(earlier, b) && (loop == nil || cfg.Contains(loop, earlier))
		}
		for _, v := range values {
			if v.Pos == nil || !isCode(v) || slices.ContainsFunc(started[lineOf(v)], covers) || len(starts) > 0 && leadsToOwnLine(v) {
				continue
			}
			starts, started[lineOf(v)] = append(starts, v), append(started[lineOf(v)], b)
		}
	}
	return starts
}

// leadsToOwnLine reports whether v only jumps to more of its line, as at the top of a while loop.
func leadsToOwnLine(v *ir.Value) bool {
	if v.Op != ir.Jump || v.Block.Succs[0] == v.Block {
		return false
	}
	next := v.Block.Succs[0].Values
	first := next[slices.IndexFunc(next, isCode)]
	return first.Pos != nil && lineOf(first) == lineOf(v)
}

// markStore and the next two keep a lifted object visible.
func markStore(b *ir.Builder, at *location, value *ir.Value) {
	marker := ir.Marker{Kind: ir.Assign, Object: at.object.Object, Offset: at.offset, Pointer: value.Type == ir.Ptr}
	b.EmitAux(ir.Mark, ir.Void, marker, value)
}

func markLoad(b *ir.Builder, at *location, value *ir.Value) *ir.Value {
	return b.EmitAux(ir.Recall, value.Type, ir.Marker{Object: at.object.Object, Offset: at.offset, Pointer: value.Type == ir.Ptr}, value)
}

// retarget mends a mark whose pointer leads into an object that is being lifted.
func retarget(b *ir.Builder, mark *ir.Value, locations []*location) {
	if len(mark.Args) == 0 || mark.Args[0].ID >= len(locations) || mark.Args[0].Op == ir.Load {
		return
	}
	if at := locations[mark.Args[0].ID]; at != nil && !at.object.pinned {
		marker := mark.Aux.(ir.Marker)
		marker.Target = at.object.Object
		mark.Aux, mark.Args[0] = marker, b.Const(ir.I64, at.offset)
	}
}
