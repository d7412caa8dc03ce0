package debug

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/expr"
	"clinic/internal/tool/debug/replay"
)

// probe returns the probe for the points that can be hit in any group, or nil if there are none.
//
// A probe is code that is added to the kernel, and notes the groups in which a point may be hit. For a breakpoint with
// the condition "i == 7", it is like "if (i == 7) note(group);" before the statement. It may note too many groups,
// since the interpreter decides in the end, but it must not miss one.
func (l *launch) probe() *replay.Probe {
	var points []*boundPoint
	var key strings.Builder
	for _, bp := range l.points.all {
		switch {
		case bp.inOneGroup:
			continue
		case bp.watchpoint != nil:
			fmt.Fprintln(&key, bp.region.Address, bp.region.Size, bp.watchpoint.Reads, bp.watchpoint.Writes)
		case bp.condition != nil: // a compiled condition has the sizes of the grid in it as constants
			fmt.Fprintf(&key, "%v %q %v\n", bp.statements, bp.text, l.grid)
		default:
			fmt.Fprintln(&key, bp.statements)
		}
		points = append(points, bp)
	}
	if points == nil {
		return nil
	}
	return &replay.Probe{Key: key.String(), Insert: func(f *ir.Function) { l.insertProbes(f, points) }}
}

// insertProbes adds the test of each point before the statements or accesses at which it can be hit.
func (l *launch) insertProbes(f *ir.Function, points []*boundPoint) {
	values := followVariables(f, l.program.symbols())
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		values.follow(b, v)
		for _, bp := range points {
			var test *ir.Value
			switch {
			case bp.watchpoint != nil && v.Op.IsAccess() && bp.wants(v):
				test = bp.probeAccess(b, v)
			case !v.IsStatement() || !slices.Contains(bp.statements, statementOf(v)):
			case bp.condition == nil:
				test = f.Bool(true)
			default:
				call := &callScope{group: &group{launch: l}, at: v.Pos}
				test = bp.condition.Compile(&probeScope{call, values, b}, b)
			}
			if test != nil {
				replay.ProbeTopic.Emit(b, test)
			}
		}
		return v
	})
	values.ssa.Finish()
}

// probeAccess emits the test of whether an access overlaps the watched region. It returns nil if the access is to a
// shadow or to another address space.
func (bp *boundPoint) probeAccess(b *ir.Builder, access *ir.Value) *ir.Value {
	object := access.Args[0]
	if object.Op == ir.Info {
		return nil
	}
	o := b.Func.StaticObject(object)
	if o != nil && (o.Shadow != nil || o.Space == ir.Private || (o.Space == ir.Local) != bp.region.Local) {
		return nil
	}
	// The access overlaps if it starts in the region, or at most reach bytes before it.
	// One unsigned comparison tests both.
	reach := access.AccessType().Size() - 1
	address := b.Op(ir.Add, b.Info(object, ir.FieldAddress), access.Args[1])
	distance := b.OpConst(ir.Sub, address, bp.region.Address-reach)
	return b.Op(ir.And, access.Args[2], b.OpConst(ir.ULt, distance, bp.region.Size+reach))
}

// variableValues gives a compiled condition the values of the kernel's variables. It rebuilds their SSA form from the
// marks of their assignments. It covers only lifted variables that hold one number and are always assigned whole.
type variableValues struct {
	ssa      ir.SSA
	of       map[*ir.Object]*ir.Variable // by the variable of the source
	original map[*ir.Object]*ir.Object   // the source's variable for each lifted copy that inlining has made
}

func followVariables(f *ir.Function, symbols *symbols) *variableValues {
	values := &variableValues{
		ssa:      ir.SSA{Func: f},
		of:       map[*ir.Object]*ir.Variable{},
		original: map[*ir.Object]*ir.Object{},
	}
	for o := range symbols.variables {
		if o.Type != nil && expr.MachineType(o.Type) != ir.Void {
			values.of[o] = &ir.Variable{Type: expr.MachineType(o.Type)}
		}
	}
	for v := range f.Values { // a variable's declaration comes before its assignments here
		switch marker, _ := v.Aux.(ir.Marker); {
		case v.Op != ir.Mark:
		case marker.Kind == ir.Declare && marker.Target == nil:
			delete(values.of, marker.Object)
		case marker.Kind == ir.Declare:
			values.original[marker.Target] = marker.Object
		case marker.Kind == ir.Assign:
			o := values.original[marker.Object]
			if values.of[o] != nil && (marker.Pointer || v.Args[0].Type != values.of[o].Type) {
				delete(values.of, o)
			}
		}
	}
	return values
}

// follow records the new value of a variable, if v is the mark of an assignment to one.
func (values *variableValues) follow(b *ir.Builder, v *ir.Value) {
	if marker, _ := v.Aux.(ir.Marker); v.Op == ir.Mark && marker.Kind == ir.Assign {
		if variable := values.of[values.original[marker.Object]]; variable != nil {
			values.ssa.Set(variable, b.Block, v.Args[0])
		}
	}
}

// A probeScope is the expr.Scope of a condition that is compiled into the kernel. It offers numbers and constants, but
// no memory. The parts of a condition that need more count as true.
type probeScope struct {
	*callScope
	values *variableValues
	b      *ir.Builder
}

func (c *probeScope) Variable(name string) (expr.Value, error) {
	v := c.named(name)
	if v == nil && !slices.ContainsFunc(c.b.Func.Objects, func(o *ir.Object) bool { return o.Name == name }) {
		return c.constant(name)
	}
	if v == nil || c.values.of[v.Object] == nil {
		return expr.Value{}, errors.New("it is not a plain number")
	}
	return expr.Computed(v.Type, c.values.ssa.Get(c.values.of[v.Object], c.b.Block)), nil
}

func (*probeScope) Block(uint64) *expr.Block { return nil }
