package job

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
)

// Describe adds to a finding of the job what the checks do not know: the launch's number, sizes and arguments,
// and the macros that the faulty code has come from. It must not be called for two jobs of a program at once.
func (j *Job) Describe(f *finding.Finding, d *device.Device) {
	if j.Program.macros == nil {
		j.Program.macros = newMacroNotes(j.Program, d)
	}
	j.Program.macros.addTo(f)
	n := j.Grid.Dimensions
	f.Launch = &finding.Launch{
		Number:    j.Number,
		Global:    slices.Clone(j.Grid.Global[:n]),
		Local:     slices.Clone(j.Grid.Local[:n]),
		Offset:    slices.Clone(j.Grid.Offset[:n]),
		Arguments: j.numericArguments(),
		Defines:   j.Program.defines(),
	}
}

func (p *Program) defines() []string {
	p.findDefines.Do(func() { p.definitions = openclc.Defines(p.Options) })
	return p.definitions
}

func (j *Job) numericArguments() (arguments []finding.Argument) {
	for i, param := range j.Kernel.Params {
		if param.Kind != ir.ValueParam || param.Type == nil {
			continue
		}
		if value, ok := spell(param.Type, j.Args[i].Value); ok {
			name := cmp.Or(param.Name, fmt.Sprint("argument ", i))
			arguments = append(arguments, finding.Argument{Name: name, Value: value})
		}
	}
	return arguments
}

// spell returns the text of a number or a vector. It fails for any other type.
func spell(t *ir.DataType, value []byte) (text string, ok bool) {
	if t.Kind != ir.VectorData {
		return spellNumber(t, value, 0)
	}
	components := make([]string, t.Count)
	for i := range t.Count {
		if components[i], ok = spellNumber(t.Element, value, i*t.Element.Size); !ok {
			return "", false
		}
	}
	return "(" + strings.Join(components, ", ") + ")", true
}

func spellNumber(t *ir.DataType, value []byte, offset uint64) (text string, ok bool) {
	if t.Kind != ir.SignedData && t.Kind != ir.UnsignedData && t.Kind != ir.FloatData {
		return "", false
	}
	integer := ir.IntType(uint(8 * t.Size))
	bits, ok := integer.Decode(value, offset)
	switch {
	case t.Kind == ir.SignedData:
		return strconv.FormatInt(integer.Signed(bits), 10), ok
	case t.Kind == ir.UnsignedData:
		return strconv.FormatUint(bits, 10), ok
	case t.Size == ir.F32.Size():
		return ir.F32.FormatFloat(bits), ok
	case t.Size == ir.F64.Size():
		return ir.F64.FormatFloat(bits), ok
	}
	return fmt.Sprintf("as_half(%#04x)", bits), ok
}
