package expr

import (
	"fmt"
	"strconv"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/tool/debug/api"
)

// formatBits writes a scalar in a format that the user has chosen, unless that does not apply to its type. As in GDB,
// the bits are not converted, so /x shows those of a float, and /f reads an int as a float.
func formatBits(bits uint64, t *ir.DataType, format api.Format) (text string, applies bool) {
	switch format {
	case api.IntegersInHex:
		return fmt.Sprintf("%#x", bits), t.Kind != ir.FloatData
	case "x", "a":
		return fmt.Sprintf("%#x", bits), true
	case "z":
		return fmt.Sprintf("0x%0*x", int(2*t.Size), bits), true
	case "d":
		return strconv.FormatInt(ir.IntType(uint(8*t.Size)).Signed(bits), 10), true
	case "u":
		return strconv.FormatUint(bits, 10), true
	case "o":
		return fmt.Sprintf("%#o", bits), true
	case "t":
		return strconv.FormatUint(bits, 2), true
	case "c":
		return characterText(byte(bits), t.Kind == ir.UnsignedData), true
	case "f":
		if t.Size > 1 {
			return realText(bits, t.Size), true
		}
	}
	return "", false
}

// characterText writes a byte as a number and as a character constant: 65 'A'.
func characterText(c byte, unsigned bool) string {
	number := int(int8(c))
	if unsigned {
		number = int(c)
	}
	if ' ' <= c && c <= '~' || '\a' <= c && c <= '\r' {
		return fmt.Sprintf("%d %q", number, c)
	}
	return fmt.Sprintf(`%d '\%03o'`, number, c)
}

// isString reports whether a type is an array of characters, or a pointer to one.
func isString(t *ir.DataType) bool {
	isSequence := t.Kind == ir.ArrayData || t.Kind == ir.PointerData
	return isSequence && t.Element != nil && isInteger(t.Element) && t.Element.Size == 1
}

// stringOf returns the characters of a value that isString, up to a zero, an uninitialised byte, or their end.
func stringOf(scope Scope, v Value) string {
	c := &evaluator{Scope: scope}
	first := c.dereference(v)
	count := uint64(maxText)
	if v.Type.Kind == ir.ArrayData {
		count = min(count, v.Type.Count)
	}
	var text []byte
	for at := first.offset; at-first.offset < count && first.block.holds(at, 1); at++ {
		character := load(scope, Place(first.block, at, first.Type))[0]
		if character.bits == 0 || character.undefined {
			break
		}
		text = append(text, byte(character.bits))
	}
	return string(text)
}

// AsString returns the characters that a value holds or points to.
func (v Value) AsString(scope Scope) (text string, err error) {
	defer fault.Refused(&err)
	if !isString(v.Type) {
		fail("%s is no string", spell(v.Type))
	}
	return stringOf(scope, v), nil
}

// AsLanes converts a number, a vector or a pointer to doubles if floating is set, or else to longs, and returns their
// bits. It returns nil if any lane is uninitialised.
func (v Value) AsLanes(scope Scope, floating bool) (lanes []uint64, err error) {
	defer fault.Refused(&err)
	to := longType
	if floating {
		to = doubleType
	}
	for _, lane := range (&evaluator{Scope: scope}).convert(v, vectorOf(to, laneCount(v.Type))).lanes {
		if lane.undefined {
			return nil, nil
		}
		lanes = append(lanes, lane.bits)
	}
	return lanes, nil
}
