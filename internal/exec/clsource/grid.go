package clsource

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A Part is a launch on the device. It has no offset, which some drivers ignore, and only full groups.
type Part struct {
	engine.Grid
	FirstGroup [3]uint64
}

// Split returns one part for a grid, or more if its last groups are smaller. Work-items beyond
// the range cannot just return, as they do on the CPU, since the others would wait for them at barriers.
func Split(grid *engine.Grid) []Part {
	parts := []Part{{Grid: engine.Grid{Dimensions: grid.Dimensions, Global: grid.Global, Local: grid.Local}}}
	for d, local := range grid.Local {
		full, rest := grid.Global[d]/local, grid.Global[d]%local
		if rest == 0 {
			continue
		}
		for i, edge := range parts {
			parts[i].Global[d] = full * local
			if edge.Global[d], edge.Local[d], edge.FirstGroup[d] = rest, rest, full; full == 0 {
				parts[i] = edge
			} else {
				parts = append(parts, edge)
			}
		}
	}
	return parts
}

func isRagged(grid *engine.Grid) bool {
	return engine.Volume(grid.Global) != grid.GroupCount()*grid.GroupSize()
}

var gridParamNames = map[ParamKind]string{OffsetParam: "global_offset", SizeParam: "global_size", GroupParam: "first_group"}

func (p *printer) gridParam(kind ParamKind, d uint64) string {
	return p.param(Param{Kind: kind, At: d}, "ulong", fmt.Sprint(gridParamNames[kind], d))
}

// gridValue returns the expression for one of the operations from ir.GlobalID to ir.GlobalOffset.
func (p *printer) gridValue(op ir.Op, d uint64) string {
	switch {
	case op == ir.GlobalID && p.ragged:
		return fmt.Sprintf("%s * %d + get_local_id(%d) + %s", p.gridValue(ir.GroupID, d), p.local[d], d, p.gridParam(OffsetParam, d))
	case op == ir.GlobalID:
		return fmt.Sprintf("get_global_id(%d) + %s", d, p.gridParam(OffsetParam, d))
	case op == ir.GroupID && p.ragged:
		return fmt.Sprintf("(get_group_id(%d) + %s)", d, p.gridParam(GroupParam, d))
	case op == ir.GroupID:
		return fmt.Sprintf("(ulong)get_group_id(%d)", d)
	case op == ir.GlobalOffset:
		return p.gridParam(OffsetParam, d)
	default:
		return p.gridParam(SizeParam, d)
	}
}

// rankMacro defines RANK: the number of the work-item in the launch, complemented in 40 bits.
func (p *printer) rankMacro() string {
	number := p.gridValue(ir.GroupID, 2)
	for _, d := range []uint64{1, 0} {
		groups := fmt.Sprintf("get_num_groups(%d)", d)
		if p.ragged {
			groups = fmt.Sprintf("((%s + %d) / %d)", p.gridValue(ir.GlobalSize, d), p.local[d]-1, p.local[d])
		}
		number = fmt.Sprintf("(%s * %s + %s)", number, groups, p.gridValue(ir.GroupID, d))
	}
	for _, d := range []int{2, 1, 0} {
		number = fmt.Sprintf("(%s * %d + get_local_id(%d))", number, p.local[d], d)
	}
	return fmt.Sprintf("#define RANK (%#xUL - %s)\n", uint64(MaxItems), number)
}

// groupAttribute lets the compiler count on the size of a group, and keeps it from using more registers than that allows.
func (p *printer) groupAttribute() string {
	if p.ragged {
		return ""
	}
	return fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d)))", p.local[0], p.local[1], p.local[2])
}
