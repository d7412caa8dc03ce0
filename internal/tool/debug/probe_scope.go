package debug

import (
	"errors"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/expr"
)

// A probeScope is the expr.Scope of a condition that is compiled into the kernel. Its variables lie in blocks whose
// loads emit code.
type probeScope struct {
	*callScope
	prober *prober
	b      *expr.Compiler
}

// errUntracked leaves a part of a condition to the interpreter. The user never sees it.
var errUntracked = errors.New("a probe cannot read this")

func (*probeScope) Block(uint64) *expr.Block { return nil }

// Variable implements expr.Scope, and looks for a name in the same order as callScope.Variable.
func (c *probeScope) Variable(name string) (expr.Value, error) {
	if v := c.named(name); v != nil {
		return c.private(v)
	}
	if c.launch.program.symbols().declares(name, c.at.Function) {
		return expr.Value{}, errUntracked
	}
	f := c.b.Func
	i := slices.IndexFunc(f.Objects, func(o *ir.Object) bool { return o.Name == name && o.Space != ir.Private })
	if i < 0 {
		return c.constant(name)
	}
	o, object := f.Objects[i], f.Const(ir.Obj, uint64(i))
	start := c.b.Const(ir.I64, 0)
	switch {
	case o.Type == nil:
	case isPointerArgument(o):
		if o.IsBuffer() {
			start = c.b.Info(object, ir.FieldEntry)
		}
		return expr.Pointer(c.memory(object, start), 0, o.Type), nil
	case o.Type.Size == o.Size:
		return expr.Place(c.memory(object, start), 0, o.Type), nil
	}
	return expr.Value{}, errUntracked
}

func (c *probeScope) private(v *variable) (expr.Value, error) {
	switch tracked := c.prober.variables.of[v.Object]; {
	case tracked == nil || v.Type == nil || tracked.location != nil && tracked.slots != nil:
		return expr.Value{}, errUntracked
	case tracked.location != nil:
		return expr.Place(c.target(tracked.location), 0, v.Type), nil
	default:
		load := func(address *ir.Value, t *ir.DataType) (expr.Value, error) {
			if address.Op != ir.Const {
				return expr.Value{}, errUntracked
			}
			return c.loadSlot(tracked.slots[address.Int-liftedAddresses], t)
		}
		running := &expr.Running{Compiler: c.b, Start: c.b.Const(ir.I64, liftedAddresses), Load: load}
		return expr.Place(&expr.Block{Running: running}, 0, v.Type), nil
	}
}

func (c *probeScope) get(v *ir.Variable) *ir.Value { return c.prober.variables.ssa.Get(v, c.b.Block) }

// target returns the memory from where a pointer points.
func (c *probeScope) target(pointer *slot) *expr.Block {
	return c.memory(c.get(pointer.object), c.get(pointer.value))
}

// loadSlot reads a scalar of a lifted variable. The slot is nil if the kernel never assigns it.
func (c *probeScope) loadSlot(s *slot, t *ir.DataType) (expr.Value, error) {
	if s == nil || s.irregular {
		return expr.Value{}, errUntracked
	}
	c.b.InexactIf(c.b.Not(c.get(s.written)))
	switch machine := expr.MachineType(t); {
	case s.object != nil && t.Kind == ir.PointerData:
		return expr.Pointer(c.target(s), 0, t.Element), nil
	case s.object == nil && machine != ir.Void && machine.Bits() == s.value.Type.Bits():
		return expr.Computed(t, c.b.Reinterpret(c.get(s.value), machine)), nil
	}
	return expr.Value{}, errUntracked
}

// memory returns a block that starts at an offset of an object.
func (c *probeScope) memory(object, start *ir.Value) *expr.Block {
	b := c.b
	base := b.Info(object, ir.FieldAddress)
	load := func(address *ir.Value, t *ir.DataType) (expr.Value, error) {
		machine := expr.MachineType(t)
		if machine == ir.Void {
			return expr.Value{}, errUntracked
		}
		offset := b.Op(ir.Sub, address, base)
		inside := b.Fits(offset, t.Size, b.Info(object, ir.FieldSize))
		b.FailsIf(b.Not(inside))
		// The shadows are not read, so only memory that is written as a whole is known to be initialised.
		endsWithGroup := b.NonZero(b.OpConst(ir.LShr, base, ir.SpaceShift))
		b.InexactIf(b.Op(ir.Or, endsWithGroup, b.NonZero(b.Info(object, ir.FieldUnwritten))))
		read := b.EmitInt(ir.Read, machine, ir.Hidden, object, offset, inside)
		c.prober.reads = append(c.prober.reads, read)
		return expr.Computed(t, read), nil
	}
	return &expr.Block{Running: &expr.Running{Compiler: b, Start: b.Op(ir.Add, base, start), Load: load}}
}
