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
		scope, err := l.scopeOf(e.Frame)
		if err != nil {
			return api.Region{}, err
		}
		region, t, err := scope.locate(e.Text)
		if err == nil {
			s.watched[region] = t
		}
		return region, err
	})
}

// locate returns the region of memory that an expression names, and its type. A pointer in private memory, such as the
// argument out, stands for all the elements from where it points to the end of its buffer.
func (c *callScope) locate(text string) (api.Region, *ir.DataType, error) {
	v, err := c.query(text)
	if err != nil {
		return api.Region{}, nil, err
	}
	view, err := v.Show(c, false)
	if err != nil {
		return api.Region{}, nil, err
	}
	block, offset, size := v.Extent()
	if (block == nil || block.Space == ir.Private) && view.Indexed > 0 && v.Type.Kind != ir.ArrayData {
		return c.locate(fmt.Sprintf("%s[0]@%d", operand(text), view.Indexed))
	}
	switch {
	case block == nil:
		return api.Region{}, nil, errors.New("only memory can be watched, such as out[17]")
	case block.Space == ir.Private:
		return api.Region{}, nil, errors.New(
			"only global and local memory can be watched; for a private variable, give a breakpoint a condition")
	}
	t := v.Type
	if size != t.Size {
		t = expr.Bytes(size)
	}
	l := c.launch
	return api.Region{
		Expression: text, Address: block.Address + offset, Size: size,
		Local: block.Space == ir.Local, Launch: l.number, Group: engine.Coordinates(c.number, l.grid.Groups()),
	}, t, nil
}

// bindWatchpoint sets the region of a watchpoint, and reports whether this launch can access that region.
func (l *launch) bindWatchpoint(bp *boundPoint) (bool, error) {
	if bp.watchpoint.Region == nil {
		return l.bindWatchExpression(bp)
	}
	l.service.mutex.Lock()
	bp.region = *bp.watchpoint.Region
	bp.typ = l.service.watched[*bp.watchpoint.Region]
	l.service.mutex.Unlock()
	bp.typ = cmp.Or(bp.typ, expr.Bytes(bp.region.Size))
	if bp.region.Local {
		group := linear(bp.region.Group, l.grid.Groups())
		elsewhere := bp.inOneGroup && bp.group != group
		bp.inOneGroup = true
		bp.group = group
		return bp.region.Launch == l.number && !elsewhere, nil
	}
	for i := range l.replay.ObjectCount() {
		if o := l.replay.Object(i); bp.overlaps(o.Address, o.Size) {
			return true, nil
		}
	}
	return l.replay.FollowsPointers(), nil
}

// bindWatchExpression serves a watchpoint that has an expression in place of a region. It evaluates the expression at
// the kernel's first statement. That needs a group, so it enters one for the purpose if there is none.
func (l *launch) bindWatchExpression(bp *boundPoint) (bool, error) {
	if l.group == nil {
		if err := l.enter(min(l.next, l.total-1)); err != nil {
			return false, err
		}
		defer l.drop()
	}
	entry := l.group.scope(0, l.program.symbols().statements[0].pos)
	var problem error
	bp.region, bp.typ, problem = entry.locate(bp.watchpoint.Expression)
	if problem == nil {
		bp.located.Store(true)
	}
	return problem == nil, nil
}

func (bp *boundPoint) overlaps(address, size uint64) bool {
	return size > 0 && address < bp.region.Address+bp.region.Size && bp.region.Address < address+size
}

// wants reports whether a watchpoint is about that kind of Read, Write or Update.
func (bp *boundPoint) wants(access *ir.Value) bool {
	return bp.watchpoint.Reads && access.Op != ir.Write || bp.watchpoint.Writes && writes(access)
}

func writes(access *ir.Value) bool {
	return access.Op == ir.Write || access.Op == ir.Update && access.Aux.(ir.Atomicity).Kind != ir.AtomicLoad
}

// An access is a read or a write in the source that touches watched memory. The kernel accesses a vector or a struct
// one component at a time, and parts has the components that are watched.
type access struct {
	object uint32
	write  bool
	parts  []component
}

// A component is one part of an access: its offset in the object, and the bytes that were there before the access.
type component struct {
	offset uint64
	*expr.Block
}

// Access implements replay.Watcher. An access to a vector or a struct counts once, at its last component.
func (g *group) Access(v *ir.Value, item int, object uint32, offset uint64, written []byte) {
	it := &g.items[item]
	watchpoints := g.launch.points.watchpoints
	if len(watchpoints) == 0 {
		it.accessed = nil
		return
	}
	base := g.launch.replay.Object(object).Address
	size := v.AccessType().Size()
	sees := func(bp *boundPoint, offset, size uint64) bool {
		return bp.overlaps(base+offset, size) && bp.wants(v) && bp.covers(g.number, item)
	}
	if slices.ContainsFunc(watchpoints, func(bp *boundPoint) bool { return sees(bp, offset, size) }) {
		old := copyPart(g.scope(item, nil).block(object), offset, size)
		copy(old.Written, written)
		it.accessed = append(it.accessed, component{offset, old})
	}
	if it.accessed == nil || g.continues(v) {
		return
	}
	e := event{item: item, at: cmp.Or(v.Pos, it.last), access: &access{object, writes(v), it.accessed}}
	for _, bp := range watchpoints {
		isSeen := func(c component) bool { return sees(bp, c.offset, uint64(len(c.Bytes))) }
		if slices.ContainsFunc(it.accessed, isSeen) {
			e.points = append(e.points, bp)
		}
	}
	it.accessed = nil
	if g.filter.watchpoints {
		g.pauseAt(e)
	}
}

// continues reports whether the kernel's next access is a further component of the same one in the source.
func (g *group) continues(v *ir.Value) bool {
	for _, next := range v.Block.Values[slices.Index(v.Block.Values, v)+1:] {
		if next.Op == ir.Barrier || next.IsStatement() {
			break
		}
		if next.Op.IsAccess() && !g.isShadow(next.Args[0]) && next.Int&ir.Hidden == 0 {
			return next.Op == v.Op && next.Pos == v.Pos && next.Args[0] == v.Args[0] && next.Args[2] == v.Args[2]
		}
	}
	return false
}

func (g *group) isShadow(object *ir.Value) bool {
	return object.Op == ir.Info || object.Op == ir.Const && g.launch.replay.Object(uint32(object.Int)).Shadow != nil
}

// copyPart returns a copy of some bytes of a block, together with which of their bits are initialised.
func copyPart(block *expr.Block, offset, size uint64) *expr.Block {
	part := &expr.Block{Bytes: slices.Clone(block.Bytes[offset:][:size])}
	if block.Written != nil {
		part.Written = slices.Clone(block.Written[offset:][:size])
	}
	return part
}

// describeAccess returns the value of the watched region before and after an access. If the region is an array, it
// shows only the first element that was accessed.
func (g *group) describeAccess(bp *boundPoint, e *event) *api.Access {
	scope := g.scope(e.item, e.at)
	a := e.access
	block := scope.block(a.object)
	typ := bp.typ
	start := bp.region.Address - block.Address
	name := bp.region.Expression
	for typ.Kind == ir.ArrayData && typ.Element.Size > 0 {
		typ = typ.Element
		start += uint64(max(int64(a.parts[0].offset-start), 0)) / typ.Size * typ.Size
		name, _ = block.Path(start, typ)
	}
	described := &api.Access{Expression: name, Write: a.write}
	if start > uint64(len(block.Bytes)) || typ.Size > uint64(len(block.Bytes))-start {
		return described // it straddles the end of a sub-buffer
	}
	before := copyPart(block, start, typ.Size)
	for _, part := range slices.Backward(a.parts) {
		part.overwrite(before, start)
	}
	described.Old = scope.text(expr.Place(before, 0, typ))
	described.New = scope.text(expr.Place(block, start, typ))
	return described
}

// overwrite puts the old bytes into a copy of the object that begins at the offset start, as far as they fit.
func (c component) overwrite(to *expr.Block, start uint64) {
	for i, old := range c.Bytes {
		if at := c.offset + uint64(i) - start; at < uint64(len(to.Bytes)) {
			to.Bytes[at] = old
			if to.Written != nil {
				to.Written[at] = c.Written[i]
			}
		}
	}
}
