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

// probe returns what finds the groups in which the traps that are not confined may trip, or nil if there are none.
func (l *launch) probe() *replay.Probe {
	var open []*trap
	var key strings.Builder
	for _, t := range l.traps.all {
		switch {
		case t.confined:
			continue
		case t.watchpoint != nil:
			fmt.Fprintln(&key, t.region.Address, t.region.Size, t.watchpoint.Reads, t.watchpoint.Writes)
		case t.condition != nil: // which has the grid in it as constants
			fmt.Fprintf(&key, "%v %q %v\n", t.statements, t.text, l.grid)
		default:
			fmt.Fprintln(&key, t.statements)
		}
		open = append(open, t)
	}
	if open == nil {
		return nil
	}
	return &replay.Probe{Key: key.String(), Insert: func(f *ir.Function) { l.insertProbes(f, open) }}
}

func (l *launch) insertProbes(f *ir.Function, open []*trap) {
	values := followVariables(f, l.program.symbols())
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		values.follow(b, v)
		for _, t := range open {
			var test *ir.Value
			switch {
			case t.watchpoint != nil && v.Op.IsAccess() && t.wants(v):
				test = t.probeAccess(b, v)
			case !v.IsStatement() || !slices.Contains(t.statements, statementOf(v)):
			case t.condition == nil:
				test = f.Bool(true)
			default:
				test = t.condition.Compile(&compiledWorld{&world{group: &group{launch: l}, at: v.Pos}, values, b}, b)
			}
			if test != nil {
				replay.ProbeTopic.Emit(b, test)
			}
		}
		return v
	})
	values.ssa.Finish()
}

// probeAccess tests whether an access overlaps the region. It returns nil if that is plainly impossible.
func (t *trap) probeAccess(b *ir.Builder, access *ir.Value) *ir.Value {
	object := access.Args[0]
	if o := b.Func.StaticObject(object); object.Op == ir.Info || o != nil && (o.Shadow != nil || o.Space == ir.Private || (o.Space == ir.Local) != t.region.Local) {
		return nil
	}
	reach := access.AccessType().Size() - 1
	distance := b.OpConst(ir.Sub, b.Op(ir.Add, b.Info(object, ir.FieldAddress), access.Args[1]), t.region.Address-reach)
	return b.Op(ir.And, access.Args[2], b.OpConst(ir.ULt, distance, t.region.Size+reach))
}

// variableValues puts the plain numbers among a kernel's variables back into SSA form, from its marks.
type variableValues struct {
	ssa      ir.SSA
	of       map[*ir.Object]*ir.Variable // by the variable of the source
	original map[*ir.Object]*ir.Object   // of each lifted copy that inlining has made
}

func followVariables(f *ir.Function, symbols *symbols) *variableValues {
	values := &variableValues{ssa: ir.SSA{Func: f}, of: map[*ir.Object]*ir.Variable{}, original: map[*ir.Object]*ir.Object{}}
	for o := range symbols.variables {
		if o.Type != nil && expr.MachineType(o.Type) != ir.Void {
			values.of[o] = &ir.Variable{Type: expr.MachineType(o.Type)}
		}
	}
	for v := range f.Values { // in which a declaration comes before the assignments
		switch marker, _ := v.Aux.(ir.Marker); {
		case v.Op != ir.Mark:
		case marker.Kind == ir.Declare && marker.Target == nil:
			delete(values.of, marker.Object)
		case marker.Kind == ir.Declare:
			values.original[marker.Target] = marker.Object
		case marker.Kind == ir.Assign:
			if o := values.original[marker.Object]; values.of[o] != nil && (marker.Pointer || v.Args[0].Type != values.of[o].Type) {
				delete(values.of, o)
			}
		}
	}
	return values
}

func (values *variableValues) follow(b *ir.Builder, v *ir.Value) {
	if marker, _ := v.Aux.(ir.Marker); v.Op == ir.Mark && marker.Kind == ir.Assign {
		if variable := values.of[values.original[marker.Object]]; variable != nil {
			values.ssa.Set(variable, b.Block, v.Args[0])
		}
	}
}

// A compiledWorld is what a condition can see from inside the kernel's code.
type compiledWorld struct {
	*world
	values *variableValues
	b      *ir.Builder
}

func (w *compiledWorld) Variable(name string) (expr.Value, error) {
	v := w.named(name)
	if v == nil && !slices.ContainsFunc(w.b.Func.Objects, func(o *ir.Object) bool { return o.Name == name }) {
		return w.constant(name)
	}
	if v == nil || w.values.of[v.Object] == nil {
		return expr.Value{}, errors.New("it is not a plain number")
	}
	return expr.Computed(v.Type, w.values.ssa.Get(w.values.of[v.Object], w.b.Block)), nil
}

func (*compiledWorld) Block(uint64) *expr.Block { return nil }
