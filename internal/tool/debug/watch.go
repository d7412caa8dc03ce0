package debug

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// Locate implements api.Service.
func (s *Service) Locate(e api.Expression) (api.Region, error) {
	return inspect(s, func(l *launch) (api.Region, error) {
		w, err := l.worldOf(e.Frame)
		if err != nil {
			return api.Region{}, err
		}
		region, t, err := w.locate(e.Text)
		if err == nil {
			s.watched[region] = t
		}
		return region, err
	})
}

// locate takes a pointer that is itself private for all that lies ahead of it.
func (w *world) locate(text string) (api.Region, *ir.DataType, error) {
	v, err := w.query(text)
	if err != nil {
		return api.Region{}, nil, err
	}
	view, err := v.Show(w, false)
	if err != nil {
		return api.Region{}, nil, err
	}
	block, offset, size := v.Extent()
	if (block == nil || block.Space == ir.Private) && view.Indexed > 0 && v.Type.Kind != ir.ArrayData {
		return w.locate(fmt.Sprintf("%s[0]@%d", operand(text), view.Indexed))
	}
	switch {
	case block == nil:
		return api.Region{}, nil, errors.New("only memory can be watched, such as out[17]")
	case block.Space == ir.Private:
		return api.Region{}, nil, errors.New("only global and local memory can be watched; for a private variable, give a breakpoint a condition")
	}
	t := v.Type
	if size != t.Size {
		t = expr.Bytes(size)
	}
	l := w.launch
	return api.Region{
		Expression: text, Address: block.Address + offset, Size: size,
		Local: block.Space == ir.Local, Launch: l.number, Group: engine.Coordinates(w.number, l.grid.Groups()),
	}, t, nil
}

// aim gives a trap its region, and reports whether the launch can reach that.
func (l *launch) aim(t *trap) (bool, error) {
	if t.watchpoint.Region == nil {
		return l.aimByExpression(t)
	}
	l.service.mutex.Lock()
	t.region, t.typ = *t.watchpoint.Region, l.service.watched[*t.watchpoint.Region]
	l.service.mutex.Unlock()
	t.typ = cmp.Or(t.typ, expr.Bytes(t.region.Size))
	if t.region.Local {
		group := linear(t.region.Group, l.grid.Groups())
		elsewhere := t.confined && t.group != group
		t.confined, t.group = true, group
		return t.region.Launch == l.number && !elsewhere, nil
	}
	for i := range l.replay.ObjectCount() {
		if o := l.replay.Object(i); t.overlaps(o.Address, o.Size) {
			return true, nil
		}
	}
	return l.replay.FollowsPointers(), nil
}

func (l *launch) aimByExpression(t *trap) (bool, error) {
	if l.group == nil {
		if err := l.enter(min(l.next, l.total-1)); err != nil {
			return false, err
		}
		defer l.drop()
	}
	region, typ, problem := l.group.world(0, l.program.symbols().statements[0].pos).locate(t.watchpoint.Expression)
	if t.region, t.typ = region, typ; problem == nil {
		t.located.Store(true)
	}
	return problem == nil, nil
}

func (t *trap) overlaps(address, size uint64) bool {
	return size > 0 && address < t.region.Address+t.region.Size && t.region.Address < address+size
}

// wants reports whether a watchpoint is about that kind of Read, Write or Update.
func (t *trap) wants(access *ir.Value) bool {
	return t.watchpoint.Reads && access.Op != ir.Write || t.watchpoint.Writes && writes(access)
}

func writes(access *ir.Value) bool {
	return access.Op == ir.Write || access.Op == ir.Update && access.Aux.(ir.Atomicity).Kind != ir.AtomicLoad
}

// An access is the components of one in the source that a watchpoint covers.
type access struct {
	object uint32
	write  bool
	parts  []component
}

// A component is some bytes as they were before an access.
type component struct {
	offset uint64
	*expr.Block
}

// Access implements replay.Watcher. An access to a vector or a struct counts once, at its last component.
func (g *group) Access(v *ir.Value, item int, object uint32, offset uint64, written []byte) {
	it, watchpoints := &g.items[item], g.launch.traps.watchpoints
	if len(watchpoints) == 0 {
		it.accessed = nil
		return
	}
	base, size := g.launch.replay.Object(object).Address, v.AccessType().Size()
	sees := func(t *trap, offset, size uint64) bool {
		return t.overlaps(base+offset, size) && t.wants(v) && t.covers(g.number, item)
	}
	if slices.ContainsFunc(watchpoints, func(t *trap) bool { return sees(t, offset, size) }) {
		old := window(g.world(item, nil).block(object), offset, size)
		copy(old.Written, written)
		it.accessed = append(it.accessed, component{offset, old})
	}
	if it.accessed == nil || g.continues(v) {
		return
	}
	e := event{item: item, at: cmp.Or(v.Pos, it.last), access: &access{object, writes(v), it.accessed}}
	for _, t := range watchpoints {
		if slices.ContainsFunc(it.accessed, func(c component) bool { return sees(t, c.offset, uint64(len(c.Bytes))) }) {
			e.traps = append(e.traps, t)
		}
	}
	if it.accessed = nil; g.listening.watchpoints {
		g.hear(e)
	}
}

// continues reports whether the kernel's next access is a further component of the same one in the source.
func (g *group) continues(v *ir.Value) bool {
	for _, next := range v.Block.Values[slices.Index(v.Block.Values, v)+1:] {
		if next.Op == ir.Barrier || next.IsStatement() {
			break
		}
		if next.Op.IsAccess() && !g.isShadow(next.Args[0]) {
			return next.Op == v.Op && next.Pos == v.Pos && next.Args[0] == v.Args[0] && next.Args[2] == v.Args[2]
		}
	}
	return false
}

func (g *group) isShadow(object *ir.Value) bool {
	return object.Op == ir.Info || object.Op == ir.Const && g.launch.replay.Object(uint32(object.Int)).Shadow != nil
}

// window copies a part of a block.
func window(block *expr.Block, offset, size uint64) *expr.Block {
	part := &expr.Block{Bytes: slices.Clone(block.Bytes[offset:][:size])}
	if block.Written != nil {
		part.Written = slices.Clone(block.Written[offset:][:size])
	}
	return part
}

// describeAccess shows the region, or of an array only the first element that was accessed.
func (g *group) describeAccess(t *trap, e *event) *api.Access {
	w, a := g.world(e.item, e.at), e.access
	block := w.block(a.object)
	typ, start, name := t.typ, t.region.Address-block.Address, t.region.Expression
	for typ.Kind == ir.ArrayData && typ.Element.Size > 0 {
		typ = typ.Element
		start += uint64(max(int64(a.parts[0].offset-start), 0)) / typ.Size * typ.Size
		name, _ = block.Path(start, typ)
	}
	described := &api.Access{Expression: name, Write: a.write}
	if start > uint64(len(block.Bytes)) || typ.Size > uint64(len(block.Bytes))-start {
		return described // it straddles the end of a sub-buffer
	}
	before := window(block, start, typ.Size)
	for _, part := range slices.Backward(a.parts) {
		part.overwrite(before, start)
	}
	described.Old, described.New = w.text(expr.Place(before, 0, typ)), w.text(expr.Place(block, start, typ))
	return described
}

// overwrite puts the component into a window that starts at an offset, as far as it fits.
func (c component) overwrite(to *expr.Block, start uint64) {
	for i, old := range c.Bytes {
		if at := c.offset + uint64(i) - start; at < uint64(len(to.Bytes)) {
			if to.Bytes[at] = old; to.Written != nil {
				to.Written[at] = c.Written[i]
			}
		}
	}
}
