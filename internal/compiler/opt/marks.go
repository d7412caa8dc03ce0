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
	var header *ir.Pos // the function's declaration, which goes on its first statement
	if len(starts) > 0 {
		header = declarationOf(f, starts)
	}
	variables := namedVariables(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v == body {
			declare(b, variables, formals)
		}
		if len(starts) > 0 && v == starts[0] {
			b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Statement, Header: header})
			starts = starts[1:]
			header = nil
		}
		if callee, ok := v.Aux.(*ir.Function); ok && len(callee.Blocks) > 0 && v.Pos != nil {
			b.Append(v)
			markReturned(b, v, callee)
		}
		if v.Op == ir.Return && f.Result != nil {
			for i, part := range v.Args {
				markAssignment(b, f.Result, f.ResultOffsets[i], part)
			}
		}
		return v
	})
}

// declarationOf returns where a function is declared, given the values that start its lines.
func declarationOf(f *ir.Function, starts []*ir.Value) *ir.Pos {
	return cmp.Or(f.Blocks[0].Values[0].Pos, starts[0].Pos)
}

// markReturned marks the place after a call, where a debugger can show its result.
func markReturned(b *ir.Builder, call *ir.Value, callee *ir.Function) {
	inCallersMemory := callee.Result != nil && len(callee.Results) == 0
	marker := ir.Marker{Kind: ir.Returned, Object: callee.Result, Pointer: inCallersMemory}
	if inCallersMemory {
		b.EmitAux(ir.Mark, ir.Void, marker, call.Args[0])
	} else {
		b.EmitAux(ir.Mark, ir.Void, marker)
	}
}

// declare marks where the variables of a function are. Formals has those that are parameters; see prologue.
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
		marker := ir.Marker{Kind: ir.Declare, Object: o, Formal: formal, Pointer: true}
		b.EmitAux(ir.Mark, ir.Void, marker, b.EmitAux(ir.Addr, ir.Ptr, o))
	}
	if o := b.Func.Returned; o != nil {
		marker := ir.Marker{Kind: ir.Declare, Object: o, Pointer: true}
		b.EmitAux(ir.Mark, ir.Void, marker, b.EmitInt(ir.Argument, ir.Ptr, 0))
	}
}

func namedVariables(f *ir.Function) (variables []*ir.Object) {
	for v := range f.Values {
		if v.Op != ir.Addr {
			continue
		}
		if o := v.Aux.(*ir.Object); o.Space == ir.Private && o.Name != "" && !slices.Contains(variables, o) {
			variables = append(variables, o)
		}
	}
	return variables
}

// prologue finds the code at a function's start that puts its arguments into variables. It returns the first value
// after that code, and those variables, each with the number of an argument that it gets.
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
			formals[root(v.Args[0]).Aux.(*ir.Object)] = root(v.Args[1]).Int
			start = i + 1
		}
	}
	for !isCode(entry[start]) {
		start++
	}
	return entry[start], formals
}

// isCode reports whether a value does something, other than making room for variables.
func isCode(v *ir.Value) bool {
	return !slices.Contains([]ir.Op{ir.Begin, ir.End, ir.Addr, ir.Argument, ir.Phi, ir.Extract}, v.Op)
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
		// A line has started already if it did so on every way here, in this round of the loop.
		covers := func(earlier *ir.Block) bool {
			return cfg.Dominates(earlier, b) && (loop == nil || cfg.Contains(loop, earlier))
		}
		for _, v := range values {
			if v.Pos == nil || !isCode(v) {
				continue
			}
			if slices.ContainsFunc(started[lineOf(v)], covers) || len(starts) > 0 && leadsToOwnLine(v) {
				continue
			}
			starts = append(starts, v)
			started[lineOf(v)] = append(started[lineOf(v)], b)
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

// markAssignment tells a debugger what a variable without memory holds at an offset from here on.
func markAssignment(b *ir.Builder, variable *ir.Object, offset uint64, value *ir.Value) {
	marker := ir.Marker{Kind: ir.Assign, Object: variable, Offset: offset, Pointer: value.Type == ir.Ptr}
	b.EmitAux(ir.Mark, ir.Void, marker, value)
}

// markLoad returns the value of a lifted variable, in a form that lets a debugger put another in its place.
func markLoad(b *ir.Builder, at *location, value *ir.Value) *ir.Value {
	marker := ir.Marker{Object: at.object.Object, Offset: at.offset, Pointer: value.Type == ir.Ptr}
	return b.EmitAux(ir.Recall, value.Type, marker, value)
}

// retarget mends a mark whose pointer leads into an object that is being lifted. That object will have no address,
// so the mark names the object and the offset.
func retarget(b *ir.Builder, mark *ir.Value, locations []*location) {
	if len(mark.Args) == 0 || mark.Args[0].ID >= len(locations) || mark.Args[0].Op == ir.Load {
		return
	}
	if at := locations[mark.Args[0].ID]; at != nil && !at.object.inMemory {
		marker := mark.Aux.(ir.Marker)
		marker.Target = at.object.Object
		mark.Aux = marker
		mark.Args[0] = b.Const(ir.I64, at.offset)
	}
}
