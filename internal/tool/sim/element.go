package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// An element is a scalar type in which a launch file gives the contents of memory. Its values are held as their bits.
type element struct {
	name   string
	typ    ir.Type
	signed bool
}

var elements = []*element{
	{"char", ir.I8, true}, {"uchar", ir.I8, false}, {"short", ir.I16, true}, {"ushort", ir.I16, false},
	{"int", ir.I32, true}, {"uint", ir.I32, false}, {"long", ir.I64, true}, {"ulong", ir.I64, false},
	{"float", ir.F32, true}, {"double", ir.F64, true},
}

func elementNamed(name string) *element {
	if i := slices.IndexFunc(elements, func(e *element) bool { return e.name == name }); i >= 0 {
		return elements[i]
	}
	return nil
}

// elementOf returns the scalar type that all parts of t have, or nil if they differ.
func elementOf(t *ir.DataType) (found *element) {
	if t == nil {
		return nil
	}
	switch t.Kind {
	case ir.VectorData, ir.ArrayData:
		return elementOf(t.Element)
	case ir.StructData, ir.UnionData:
		for i, member := range t.Members {
			if e := elementOf(member.Type); i == 0 {
				found = e
			} else if e != found {
				return nil
			}
		}
	default:
		for _, e := range elements {
			if number := ir.NumberType(e.name); number.Kind == t.Kind && number.Size == t.Size {
				return e
			}
		}
	}
	return found
}

// parse reads a value. An unsigned type also takes the negative numbers of the signed type of its size. In hexadecimal,
// a signed type also takes the large numbers of the unsigned one.
func (e *element) parse(w word, hex bool) (uint64, error) {
	width := int(e.typ.Bits())
	if e.typ.IsFloat() {
		x, err := strconv.ParseFloat(w.text, width)
		if err != nil {
			return 0, errorAt(w.line, "%v is not a value of type %s", w, e.name)
		}
		return e.typ.FromFloat(x), nil
	}
	digits, negative := strings.CutPrefix(w.text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base := 10
	largest := e.typ.Mask()
	if hex {
		base = 16
		digits = strings.TrimPrefix(strings.ToLower(digits), "0x")
	}
	if negative {
		largest = largest/2 + 1
	} else if e.signed && !hex {
		largest /= 2
	}
	bits, err := strconv.ParseUint(digits, base, width)
	switch {
	case err != nil && !hex && strings.HasPrefix(digits, "0x"):
		return 0, errorAt(w.line, "%v is hexadecimal, which needs 'hex' in the header", w)
	case err != nil || bits > largest:
		return 0, errorAt(w.line, "%v is not a value of type %s", w, e.name)
	case negative:
		bits = -bits
	}
	return bits & e.typ.Mask(), nil
}

// add returns a sum in the type's own arithmetic.
func (e *element) add(x, y uint64) uint64 {
	if e.typ.IsFloat() {
		return e.typ.FromFloat(e.typ.Float(x) + e.typ.Float(y))
	}
	return (x + y) & e.typ.Mask()
}

// steps returns how many steps lead from one value to another, or false if none do.
func (e *element) steps(from, step, to uint64) (uint64, bool) {
	if e.typ.IsFloat() {
		const slack = 1e-3 // the fraction of a step by which the end may be missed, as the type may not hold it exactly
		count := (e.typ.Float(to) - e.typ.Float(from)) / e.typ.Float(step)
		return uint64(math.Round(count)), count >= 0 && math.Abs(count-math.Round(count)) <= max(slack, count*1e-6)
	}
	if e.signed && e.typ.Signed(to) < e.typ.Signed(from) || !e.signed && to < from {
		from, to = to, from
		step = -step & e.typ.Mask()
	}
	distance := (to - from) & e.typ.Mask()
	if step == 0 {
		return 0, false
	}
	return distance / step, distance%step == 0
}

// format writes a value for a dump. The text is exactly what Oclgrind prints, since users' scripts compare dumps.
func (e *element) format(bits uint64, hex bool) string {
	var text string
	switch {
	case e.typ.IsFloat():
		text = strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(e.typ.Float(bits), 'g', 6, 64)), "+")
		if text == "nan" && e.typ.Signed(bits) < 0 {
			text = "-nan"
		}
	case hex && e.name == "char":
		text = strconv.FormatUint(uint64(uint32(int8(bits))), 16)
	case hex:
		text = strconv.FormatUint(bits, 16)
	case e.signed:
		text = strconv.FormatInt(e.typ.Signed(bits), 10)
	default:
		text = strconv.FormatUint(bits, 10)
	}
	if hex {
		return fmt.Sprintf("0x%0*s", 2*int(e.typ.Size()), text)
	}
	return text
}
