package builtins

import (
	"regexp"
	"strconv"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

var vectorDataName = regexp.MustCompile(`^v(load|store)(a_half|_half)?(2|3|4|8|16)?(_rt[eznp])?$`)

// vectorDataRule returns the rule for vloadn, vstoren or one of their forms for halves, if name is one of those.
func vectorDataRule(name string) (rule, bool) {
	parts := vectorDataName.FindStringSubmatch(name)
	if parts == nil {
		return rule{}, false
	}
	halves := parts[2] != ""
	aligned := parts[2] == "a_half"
	mode := rounding(parts[4])
	lanes, _ := strconv.Atoi(parts[3])
	lanes = max(lanes, 1)

	// locate returns the place of the access. The call's last two arguments are the offset and the pointer.
	locate := func(c *call) (*ir.Value, ir.Extent) {
		last := len(c.args) - 1
		p := c.params[last]
		stride := uint64(lanes) * p.typ.Size()
		align := p.typ.Size()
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
