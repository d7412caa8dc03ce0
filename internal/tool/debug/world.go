package debug

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A world is one call in one work-item, as expressions see it.
type world struct {
	*group
	item int
	at   *ir.Pos
}

func (g *group) world(item int, at *ir.Pos) *world { return &world{g, item, at} }

// member returns the number of a work-item in the stopped group.
func (l *launch) member(id api.ID) (int, error) {
	item, err := l.find(id)
	if err == nil && item.Group != l.group.number {
		err = errors.New("that work-item is not in the group that is stopped")
	}
	return int(item.Local), err
}

func (l *launch) worldOf(frame api.FrameID) (*world, error) {
	item, err := l.member(frame.Item)
	if err != nil {
		return nil, err
	}
	_, at, _ := l.where(item)
	for range frame.Depth {
		if at = at.Caller; at == nil {
			return nil, fmt.Errorf("there is no frame %d", frame.Depth)
		}
	}
	return l.group.world(item, at), nil
}

func (w *world) Grid() *engine.Grid { return w.launch.grid }

func (w *world) Item() engine.Item { return engine.Item{Group: w.number, Local: uint64(w.item)} }

func (w *world) SubGroupSize() uint64 { return uint64(w.launch.service.env.Device.WavefrontSize) }

func (w *world) Type(name string) *ir.DataType { return w.launch.program.symbols().types[name] }

func (w *world) Block(address uint64) *expr.Block {
	if p, found := w.objectAt(address); found {
		return w.blockOf(p)
	}
	return nil
}

func (w *world) named(name string) *variable { return w.launch.program.symbols().named(name, w.at) }

// Variable falls back on the kernel's arguments and shared variables, which are thus at hand in every frame.
func (w *world) Variable(name string) (expr.Value, error) {
	if v := w.named(name); v != nil {
		return w.valueOf(v), nil
	}
	if name == api.Result {
		return w.result()
	}
	if slices.ContainsFunc(w.symbols.locals[w.at.Function], func(v *variable) bool { return v.Name == name }) {
		return expr.Value{}, fmt.Errorf("'%s' is not in scope at this point of %s", name, w.at.Function)
	}
	for object, o := range w.shared {
		if o.Name == name {
			return w.sharedValue(object, o), nil
		}
	}
	return w.constant(name)
}

// constant returns a number at program scope, or an enumerator. The scopes of those are not known.
func (w *world) constant(name string) (expr.Value, error) {
	var found *ir.Object
	for _, o := range w.launch.job.Kernel.Constants() {
		if o.Name != name || o.Type == nil {
			continue
		}
		if found != nil && !bytes.Equal(found.Data, o.Data) {
			return expr.Value{}, fmt.Errorf("the program has several constants called '%s'", name)
		}
		found = o
	}
	if found == nil {
		return expr.Value{}, fmt.Errorf("%w '%s' in %s", expr.ErrUnknown, name, w.at.Function)
	}
	return expr.Place(&expr.Block{Name: name, Space: found.Space, Type: found.Type, Bytes: found.Data}, 0, found.Type), nil
}

// result returns api.Result, which cannot be set.
func (w *world) result() (expr.Value, error) {
	if previous, _, _ := w.stepper.Where(w.item); previous != nil && previous.Op == ir.Mark && previous.Pos == w.at {
		home := w.items[w.item].result
		if marker, block := previous.Aux.(ir.Marker), w.blockOf(home); marker.Kind == ir.Returned && marker.Object != nil && block != nil {
			if block.Name == "" {
				block.Name = api.Result
			}
			block.Space = ir.Constant
			return expr.Place(block, home.offset, marker.Object.Type), nil
		}
	}
	return expr.Value{}, errors.New("no function has just returned a value")
}

func (w *world) valueOf(v *variable) expr.Value {
	home := w.items[w.item].homes[v.number]
	block := cmp.Or(w.blockOf(home), &expr.Block{Bytes: make([]byte, v.Size), Written: make([]byte, v.Size)})
	if block.Name == "" {
		block.Name = v.Name
	}
	return expr.Place(block, home.offset, cmp.Or(v.Type, expr.Bytes(v.Size)))
}

// shared visits the named objects that are not private.
func (w *world) shared(yield func(uint32, check.Subject) bool) {
	for i := range w.launch.replay.ObjectCount() {
		o := w.launch.replay.Object(i)
		description := o.Param != nil && o.Param.Kind == ir.ImageParam && !o.IsBuffer()
		if o.Name != "" && o.Space != ir.Private && !description && !yield(i, o) {
			return
		}
	}
}

func (w *world) sharedValue(object uint32, o check.Subject) expr.Value {
	block := w.block(object)
	if o.Param != nil && (o.Param.Kind == ir.BufferParam || o.Param.Kind == ir.LocalParam) {
		return expr.Pointer(block, w.launch.job.Args[o.Param.Index].Offset, block.Type.Element)
	}
	return expr.Place(block, 0, block.Type)
}

// blockOf returns nil for a pointer that leads into nothing.
func (w *world) blockOf(p pointer) *expr.Block {
	o, it := p.lifted, &w.items[w.item]
	if o == nil && p.object == 0 {
		return nil
	} else if o == nil {
		return w.block(p.object)
	}
	return &expr.Block{
		Name: o.Name, Space: ir.Private, Address: o.address, Type: o.Type,
		Bytes: it.bytes[o.start:][:o.Size], Written: it.written[o.start:][:o.Size],
		Origin: func(offset uint64) *expr.Block { return w.blockOf(it.origins[o.start+offset]) },
	}
}

func (w *world) block(object uint32) *expr.Block {
	o := w.launch.replay.Object(object)
	block := &expr.Block{
		Name: o.Name, Space: o.Space, Address: o.Address, Type: o.Type,
		Bytes: w.stepper.Memory(w.item, object), Written: w.stepper.Written(w.item, object),
	}
	if o.Param != nil && o.Param.Kind == ir.ImageParam && o.IsBuffer() {
		kind, _ := image.ParseKind(o.Param.ImageType)
		if description, err := image.DecodeDescription(w.launch.job.Args[o.Param.Index].Value, kind, o.Size); err == nil {
			block.Image = &expr.Image{TypeName: o.Param.ImageType, Kind: kind, Description: description}
			block.Type = block.Image.Pixels()
			return block
		}
	}
	switch elements := o.Param != nil && (o.Param.Kind == ir.BufferParam || o.Param.Kind == ir.LocalParam); {
	case o.Type == nil || o.Type.Size == 0:
		block.Type = expr.Bytes(o.Size)
	case elements || o.Type.Size < o.Size:
		block.Type = expr.ArrayOf(o.Type, o.Size/o.Type.Size)
	}
	return block
}

// query evaluates an expression that must change nothing.
func (w *world) query(text string) (expr.Value, error) {
	e, err := expr.ParseQuery(text)
	if err != nil {
		return expr.Value{}, err
	}
	return e.Evaluate(w)
}

// text shows a value, or why it cannot be.
func (w *world) text(v expr.Value) string {
	view, err := v.Show(w, false)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return view.Text
}
