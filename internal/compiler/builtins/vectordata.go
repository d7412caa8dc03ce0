package builtins

import (
	"regexp"
	"strconv"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

var vectorDataName = regexp.MustCompile(`^v(load|store)(a_half|_half)?(2|3|4|8|16)?(_rt[eznp])?$`)

// vectorDataRule is the rule of vloadn, vstoren and their forms for halves.
func vectorDataRule(name string) (rule, bool) {
	parts := vectorDataName.FindStringSubmatch(name)
	if parts == nil {
		return rule{}, false
	}
	halves, aligned, mode := parts[2] != "", parts[2] == "a_half", rounding(parts[4])
	lanes, _ := strconv.Atoi(parts[3])
	lanes = max(lanes, 1)

	// locate takes the offset and the pointer from the last two arguments.
	locate := func(c *call) (*ir.Value, ir.Extent) {
		last := len(c.args) - 1
		p := c.params[last]
		stride, align := uint64(lanes)*p.typ.Size(), p.typ.Size()
		if aligned {
			p.lanes = lanes
			stride, align = p.size(), p.size()
		}
		return emit.Element(c.b, c.args[last][0], c.args[last-1][0], stride), p.extent(align)
	}
	if parts[1] == "load" {
		return rule{"ip", func(c *call) scalars {
			pointer, extent := locate(c)
			values := emit.LoadLanes(c.b, pointer, extent, c.params[1].typ, lanes)
			for i := 0; halves && i < lanes; i++ {
				values[i] = emit.Widen(c.b, values[i], ir.F32)
			}
			return values
		}}, true
	}
	return rule{"nip", func(c *call) scalars {
		values := c.args[0]
		for i := 0; halves && i < len(values); i++ {
			values[i] = roundReal(c.b, values[i], ir.I16, mode)
		}
		pointer, extent := locate(c)
		emit.StoreLanes(c.b, pointer, extent, values...)
		return nil
	}}, true
}
