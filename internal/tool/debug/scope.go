package debug

import (
	"bytes"
	"errors"
	"fmt"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A callScope is the expr.Scope of one call in one work-item: the variables that are visible at a place, and the
// memory of the launch.
type callScope struct {
	*group
	item int
	at   *ir.Pos
}

func (g *group) scope(item int, at *ir.Pos) *callScope { return &callScope{g, item, at} }

// member returns the number of a work-item in the stopped group.
func (l *launch) member(id api.ID) (int, error) {
	item, err := l.find(id)
	if err == nil && item.Group != l.group.number {
		err = errors.New("that work-item is not in the group that is stopped")
	}
	return int(item.Local), err
}

// scopeOf returns the scope of a frame that the front end names.
func (l *launch) scopeOf(frame api.FrameID) (*callScope, error) {
	item, err := l.member(frame.Item)
	if err != nil {
		return nil, err
	}
	_, at, _ := l.where(item)
	for range frame.Depth {
		at = at.Caller
		if at == nil {
			return nil, fmt.Errorf("frame %d is not one of the kernel's, and the debugger sees no variables there",
				frame.Depth)
		}
	}
	return l.group.scope(item, at), nil
}

func (c *callScope) Grid() *engine.Grid { return c.launch.grid }

func (c *callScope) Item() engine.Item { return engine.Item{Group: c.number, Local: uint64(c.item)} }

func (c *callScope) SubGroupSize() uint64 { return uint64(c.launch.job.Kernel.WavefrontSize()) }

func (c *callScope) Type(name string) *ir.DataType { return c.launch.program.symbols().types[name] }

func (c *callScope) Builtin(name string, argumentTypes []string) (expr.Builtin, error) {
	return c.launch.service.builtins.find(name, argumentTypes)
}

func (c *callScope) Block(address uint64) *expr.Block {
	if p, found := c.objectAt(address); found {
		return c.blockOf(p)
	}
	return nil
}

func (c *callScope) named(name string) *variable { return c.launch.program.symbols().named(name, c.at) }

// Variable implements expr.Scope. If the function has no variable of that name, it tries the kernel's buffers and its
// variables outside private memory, so these can be named in every frame.
func (c *callScope) Variable(name string) (expr.Value, error) {
	if v := c.named(name); v != nil {
		return c.valueOf(v), nil
	}
	if name == api.Result {
		return c.result()
	}
	if c.symbols.declares(name, c.at.Function) {
		return expr.Value{}, fmt.Errorf("'%s' is not in scope at this point of %s", name, c.at.Function)
	}
	for object, o := range c.shared {
		if o.Name == name {
			return c.sharedValue(object, o), nil
		}
	}
	return c.constant(name)
}

// constant returns a constant at program scope, or an enumerator. Their scopes are not known, so it refuses a name
// that has several values.
func (c *callScope) constant(name string) (expr.Value, error) {
	var found *ir.Object
	for _, o := range c.launch.job.Kernel.Constants() {
		if o.Name != name || o.Type == nil {
			continue
		}
		if found != nil && !bytes.Equal(found.Data, o.Data) {
			return expr.Value{}, fmt.Errorf("the program has several constants called '%s'", name)
		}
		found = o
	}
	if found == nil {
		return expr.Value{}, fmt.Errorf("%w '%s' in %s", expr.ErrUnknown, name, c.at.Function)
	}
	block := &expr.Block{Name: name, Space: found.Space, Type: found.Type, Bytes: found.Data}
	return expr.Place(block, 0, found.Type), nil
}

// result returns the value of api.Result: what the function from which the work-item has just come back returned.
func (c *callScope) result() (expr.Value, error) {
	errNoResult := errors.New("no function has just returned a value")
	previous, _, _ := c.stepper.Where(c.item)
	if previous == nil || previous.Op != ir.Mark || previous.Pos != c.at {
		return expr.Value{}, errNoResult
	}
	marker := previous.Aux.(ir.Marker)
	location := c.items[c.item].result
	block := c.blockOf(location)
	if marker.Kind != ir.Returned || marker.Object == nil || block == nil {
		return expr.Value{}, errNoResult
	}
	if block.Name == "" {
		block.Name = api.Result
	}
	block.Space = ir.Constant // so that it cannot be set
	return expr.Place(block, location.offset, marker.Object.Type), nil
}

// valueOf returns a variable of the work-item. One whose declaration has not run yet is shown as uninitialised.
func (c *callScope) valueOf(v *variable) expr.Value {
	location := c.items[c.item].locations[v.number]
	block := c.blockOf(location)
	if block == nil {
		block = &expr.Block{Bytes: make([]byte, v.Size), Written: make([]byte, v.Size)}
	}
	if block.Name == "" {
		block.Name = v.Name
	}
	if v.Type == nil {
		return expr.Place(block, location.offset, expr.Bytes(v.Size))
	}
	return expr.Place(block, location.offset, v.Type)
}

// shared yields the named objects that are not private, except those that hold only the description of an image.
func (c *callScope) shared(yield func(uint32, check.Subject) bool) {
	for i := range c.launch.replay.ObjectCount() {
		o := c.launch.replay.Object(i)
		description := o.Param != nil && o.Param.Kind == ir.ImageParam && !o.IsBuffer()
		if o.Name != "" && o.Space != ir.Private && !description && !yield(i, o) {
			return
		}
	}
}

// sharedValue returns what a shared object's name stands for: a pointer if it is a pointer argument, or else the
// object.
func (c *callScope) sharedValue(object uint32, o check.Subject) expr.Value {
	block := c.block(object)
	if isPointerArgument(o.Object) {
		return expr.Pointer(block, c.launch.job.Args[o.Param.Index].Offset, block.Type.Element)
	}
	return expr.Place(block, 0, block.Type)
}

// blockOf returns the memory that a pointer points into, or nil if it points into no object.
func (c *callScope) blockOf(p pointer) *expr.Block {
	o := p.lifted
	it := &c.items[c.item]
	if o == nil && p.object == 0 {
		return nil
	} else if o == nil {
		return c.block(p.object)
	}
	return &expr.Block{
		Name: o.Name, Space: ir.Private, Address: o.address, Type: o.Type,
		Bytes: it.bytes[o.start:][:o.Size], Written: it.written[o.start:][:o.Size],
		Origin: func(offset uint64) *expr.Block { return c.blockOf(it.origins[o.start+offset]) },
	}
}

// block returns an object of the launch as this work-item sees it, with the type in which it is to be shown.
func (c *callScope) block(object uint32) *expr.Block {
	o := c.launch.replay.Object(object)
	block := &expr.Block{
		Name: o.Name, Space: o.Space, Address: o.Address, Type: o.Type,
		Bytes: c.stepper.Memory(c.item, object), Written: c.stepper.Written(c.item, object),
	}
	if o.Type == nil || o.Type.Size == 0 || isPointerArgument(o.Object) || o.Type.Size < o.Size {
		block.Type = expr.ElementsOf(o.Type, o.Size)
	}
	if o.IsBuffer() {
		block.DescribeImage(o.Param, c.launch.job.Args[o.Param.Index].Value)
	}
	return block
}

// query evaluates an expression that must change nothing.
func (c *callScope) query(text string) (expr.Value, error) {
	e, err := c.launch.program.parseQuery(text, c.at)
	if err != nil {
		return expr.Value{}, err
	}
	return e.Evaluate(c)
}

// text formats a value. If that fails, it returns the error in angle brackets.
func (c *callScope) text(v expr.Value) string {
	view, err := v.Show(c, api.Natural)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return view.Text
}

// isPointerArgument reports whether an object is the memory that a pointer argument of the kernel points into.
func isPointerArgument(o *ir.Object) bool {
	return o.Param != nil && (o.Param.Kind == ir.BufferParam || o.Param.Kind == ir.LocalParam)
}
