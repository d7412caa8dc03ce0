package debug

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// This file follows the accesses of an interpreted group, and turns those that touch watched memory into events.

// An access is a read or a write in the source that touches watched memory. The kernel accesses a vector or a struct
// one component at a time, and parts has the components that are watched.
type access struct {
	object pointer
	write  bool
	parts  []component
}

// A component is one part of an access: its offset in the object, and the bytes that were there before the access.
type component struct {
	offset uint64
	*expr.Block
}

// Access implements replay.Watcher.
func (g *group) Access(v *ir.Value, item int, object uint32, offset uint64, written []byte) {
	g.watch(v, item, pointer{object: object, offset: offset}, v.AccessType().Size(), written)
}

// watchLifted is Access for a lifted variable. It comes before a Recall, or the mark of an assignment.
func (g *group) watchLifted(v *ir.Value, item int, size uint64) {
	if marker := v.Aux.(ir.Marker); !isMask(v) && len(g.launch.points.watchpoints) > 0 {
		g.watch(v, item, pointer{lifted: g.symbols.lifted[marker.Object], offset: marker.Offset}, size, nil)
	}
}

// isMask reports whether v is a Recall of a variable's uninitialised bits, which the source does not read.
func isMask(v *ir.Value) bool { return v.Op == ir.Recall && v.Aux.(ir.Marker).Poison }

// watch looks at one component of an access. An access to a vector or a struct counts once, at its last component.
// Written is as for replay.Watcher.Access.
func (g *group) watch(v *ir.Value, item int, at pointer, size uint64, written []byte) {
	it := &g.items[item]
	watchpoints := g.launch.points.watchpoints
	if len(watchpoints) == 0 {
		it.accessed = nil
		return
	}
	base := g.base(at)
	sees := func(bp *boundPoint, offset, size uint64) bool {
		return bp.overlaps(base+offset, size) && bp.wants(v) && bp.covers(g.number, item)
	}
	if slices.ContainsFunc(watchpoints, func(bp *boundPoint) bool { return sees(bp, at.offset, size) }) {
		if it.accessed == nil {
			it.accessedBy = v
		}
		old := g.scope(item, nil).blockOf(at).Copy(at.offset, size)
		copy(old.Written, written)
		it.accessed = append(it.accessed, component{at.offset, old})
	}
	if it.accessed == nil || !isSameAccess(it.accessedBy, v) || continues(g.stepper.Function, v) {
		return
	}
	e := event{item: item, at: cmp.Or(v.Pos, it.last), access: &access{at, writes(v), it.accessed}}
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

// continues reports whether a further component of the same access in the source follows v.
func continues(f *ir.Function, v *ir.Value) bool {
	for _, next := range v.Block.Values[slices.Index(v.Block.Values, v)+1:] {
		switch {
		case next.Op == ir.Barrier || next.IsStatement():
			return false
		case isSameAccess(v, next):
			return true
		case isSourceAccess(f, next):
			return false
		}
	}
	return false
}

// isSameAccess reports whether other is a component of the same access in the source as v.
func isSameAccess(v, other *ir.Value) bool {
	if other.Op != v.Op || other.Pos != v.Pos {
		return false
	}
	if v.Op.IsAccess() {
		return other.Args[0] == v.Args[0] && other.Args[2] == v.Args[2] && other.Int&ir.Hidden == 0
	}
	a, b := v.Aux.(ir.Marker), other.Aux.(ir.Marker)
	return a.Kind == b.Kind && a.Object == b.Object && !isMask(other)
}

// isSourceAccess reports whether v is a Read, a Write or an Update that is not one of clinic's own.
func isSourceAccess(f *ir.Function, v *ir.Value) bool {
	if !v.Op.IsAccess() || v.Int&ir.Hidden != 0 || v.Args[0].Op == ir.Info {
		return false
	}
	o := f.StaticObject(v.Args[0])
	return o == nil || o.Shadow == nil
}

// describeAccess returns the value of the watched region before and after an access. If the region is an array, it
// shows only the first element that was accessed.
func (g *group) describeAccess(bp *boundPoint, e *event) *api.Access {
	scope := g.scope(e.item, e.at)
	a := e.access
	block := scope.blockOf(a.object)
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
	before := block.Copy(start, typ.Size)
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
