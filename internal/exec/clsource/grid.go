package clsource

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A Part is one launch on the device, which covers some of a grid's groups. It has no global offset, which some
// drivers ignore, and all its groups have the same size.
type Part struct {
	engine.Grid
	FirstGroup [3]uint64
}

// Split divides a grid into parts. There is one, unless the last groups in some dimension are smaller, and those
// then get a part of their own. On the CPU such a group runs at full size and its surplus work-items return at
// once, but on a device the others would wait for them at barriers.
func Split(grid *engine.Grid) []Part {
	parts := []Part{{Grid: engine.Grid{Dimensions: grid.Dimensions, Global: grid.Global, Local: grid.Local}}}
	for d, local := range grid.Local {
		full, rest := grid.Global[d]/local, grid.Global[d]%local
		if rest == 0 {
			continue
		}
		for i, edge := range parts {
			parts[i].Global[d] = full * local
			edge.Global[d] = rest
			edge.Local[d] = rest
			edge.FirstGroup[d] = full
			if full == 0 {
				parts[i] = edge
			} else {
				parts = append(parts, edge)
			}
		}
	}
	return parts
}

func isNonUniform(grid *engine.Grid) bool {
	return engine.Volume(grid.Global) != grid.GroupCount()*grid.GroupSize()
}

var gridParamNames = map[ParamKind]string{
	OffsetParam: "global_offset", SizeParam: "global_size", GroupParam: "first_group",
}

func (p *printer) gridParam(kind ParamKind, d uint64) string {
	return p.param(Param{Kind: kind, At: d}, "ulong", fmt.Sprint(gridParamNames[kind], d))
}

// gridValue returns the expression for ir.GlobalID, ir.GroupID, ir.GlobalSize or ir.GlobalOffset in a dimension.
func (p *printer) gridValue(op ir.Op, d uint64) string {
	switch {
	case op == ir.GlobalID && p.nonUniform:
		group := p.gridValue(ir.GroupID, d)
		return fmt.Sprintf("%s * %d + get_local_id(%d) + %s", group, p.local[d], d, p.gridParam(OffsetParam, d))
	case op == ir.GlobalID:
		return fmt.Sprintf("get_global_id(%d) + %s", d, p.gridParam(OffsetParam, d))
	case op == ir.GroupID && p.nonUniform:
		return fmt.Sprintf("(get_group_id(%d) + %s)", d, p.gridParam(GroupParam, d))
	case op == ir.GroupID:
		return fmt.Sprintf("(ulong)get_group_id(%d)", d)
	case op == ir.GlobalOffset:
		return p.gridParam(OffsetParam, d)
	default:
		return p.gridParam(SizeParam, d)
	}
}

// rankMacro defines the macro RANK as MaxItems minus the work-item's number in the launch. The lowest work-item has
// the highest rank, so an atomic maximum finds it.
func (p *printer) rankMacro() string {
	number := p.gridValue(ir.GroupID, 2)
	for _, d := range []uint64{1, 0} {
		groups := fmt.Sprintf("get_num_groups(%d)", d)
		if p.nonUniform {
			groups = fmt.Sprintf("((%s + %d) / %d)", p.gridValue(ir.GlobalSize, d), p.local[d]-1, p.local[d])
		}
		number = fmt.Sprintf("(%s * %s + %s)", number, groups, p.gridValue(ir.GroupID, d))
	}
	for _, d := range []int{2, 1, 0} {
		number = fmt.Sprintf("(%s * %d + get_local_id(%d))", number, p.local[d], d)
	}
	return fmt.Sprintf("#define RANK (%#xUL - %s)\n", uint64(MaxItems), number)
}

// groupAttribute returns the attribute that fixes the size of a group. It lets the vendor's compiler optimise for
// that size, and keeps it from using more registers than a group of that size can have.
func (p *printer) groupAttribute() string {
	if p.nonUniform {
		return ""
	}
	return fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d)))", p.local[0], p.local[1], p.local[2])
}
