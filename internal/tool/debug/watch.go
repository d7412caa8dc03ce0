package debug

import (
	"cmp"
	"errors"
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// watchedMemory is what the service knows of a region beyond its api.Region.
type watchedMemory struct {
	typ *ir.DataType
	// call is a place in the call in which a private region was located.
	call *ir.Pos
}

// Locate implements api.Service.
func (s *Service) Locate(e api.Expression) (api.Region, error) {
	return inspectFrame(s, e.Frame, func(scope *callScope) (api.Region, error) {
		region, t, err := scope.locate(e.Text)
		if err == nil {
			s.watched[region] = watchedMemory{t, scope.at}
		}
		return region, err
	})
}

// contents evaluates an expression that is to name some memory. A pointer that is not itself in shared memory, such as
// the argument out, stands for all the elements from where it points to the end of its buffer. The text is that of the
// expression which names them.
func (c *callScope) contents(given string) (v expr.Value, text string, err error) {
	if v, err = c.query(given); err != nil {
		return v, "", err
	}
	view, err := v.Show(c, api.Natural)
	block, _, _ := v.Extent()
	if err == nil && (block == nil || block.Space == ir.Private) && view.Indexed > 0 && v.Type.Kind != ir.ArrayData {
		return c.contents(fmt.Sprintf("%s[0]@%d", operand(given), view.Indexed))
	}
	return v, given, err
}

// locate returns the region of memory that an expression names, and its type.
func (c *callScope) locate(given string) (api.Region, *ir.DataType, error) {
	v, text, err := c.contents(given)
	if err != nil {
		return api.Region{}, nil, err
	}
	block, offset, size := v.Extent()
	if block == nil || block.Address == 0 {
		return api.Region{}, nil, errors.New("only variables and memory can be watched, such as sum or out[17]")
	}
	t := v.Type
	if size != t.Size {
		t = expr.Bytes(size)
	}
	l := c.launch
	return api.Region{
		Expression: text, Address: block.Address + offset, Size: size,
		Local: block.Space == ir.Local, Private: block.Space == ir.Private,
		Launch: l.number, Group: engine.Coordinates(c.number, l.grid.Groups()), Item: l.idOf(c.item),
	}, t, nil
}

// bindWatchpoint sets the region of a watchpoint, and reports whether this launch can access that region.
func (l *launch) bindWatchpoint(bp *boundPoint) (bool, error) {
	if bp.watchpoint.Region == nil {
		return l.bindWatchExpression(bp)
	}
	l.service.mutex.Lock()
	bp.region = *bp.watchpoint.Region
	bp.watchedMemory = l.service.watched[*bp.watchpoint.Region]
	l.service.mutex.Unlock()
	bp.typ = cmp.Or(bp.typ, expr.Bytes(bp.region.Size))
	if bp.region.Private {
		inThisLaunch := bp.region.Launch == l.number && bp.call != nil
		if inThisLaunch && bp.item == nil {
			item, _ := l.find(bp.region.Item)
			bp.restrictTo(item)
		}
		return inThisLaunch, nil
	}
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
	watches := problem == nil && !bp.region.Private
	if watches {
		bp.located.Store(true)
	}
	return watches, nil
}

func (bp *boundPoint) overlaps(address, size uint64) bool {
	return size > 0 && address < bp.region.Address+bp.region.Size && bp.region.Address < address+size
}

// wants reports whether a watchpoint is about that kind of access. The access is a Read, a Write or an Update, or for a
// lifted variable a Recall or the mark of an assignment.
func (bp *boundPoint) wants(access *ir.Value) bool {
	reads := access.Op != ir.Write && access.Op != ir.Mark
	return bp.watchpoint.Reads && reads || bp.watchpoint.Writes && writes(access)
}

func writes(access *ir.Value) bool {
	if access.Op == ir.Update {
		return access.Aux.(ir.Atomicity).Kind != ir.AtomicLoad
	}
	return access.Op == ir.Write || access.Op == ir.Mark
}

// leftScopes returns the watchpoints on private memory whose calls are over when a work-item has returned to a place.
func (g *group) leftScopes(item int, at *ir.Pos) (left []*boundPoint) {
	for _, bp := range g.launch.points.watchpoints {
		if bp.region.Private && bp.covers(g.number, item) && out(bp.call, at) {
			left = append(left, bp)
		}
	}
	return left
}
