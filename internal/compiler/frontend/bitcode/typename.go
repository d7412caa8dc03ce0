package bitcode

import (
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// Clang spells a vector with the attribute where it has removed the typedefs.
var numbersName = regexp.MustCompile(`^(u?char|u?short|u?int|u?long|half|float|double)(?:(2|3|4|8|16)| __attribute__\(\(ext_vector_type\((\d+)\)\)\))?\*?$`)

// numbersNamed returns the scalar or vector that a name such as "float4*" is or points to, for code with no debug information.
// It returns nil for any other.
func numbersNamed(typeName string) *ir.DataType {
	match := numbersName.FindStringSubmatch(strings.Replace(typeName, "unsigned ", "u", 1))
	if match == nil {
		return nil
	}
	t, lanes := ir.NumberType(match[1]), match[2]+match[3]
	count, err := strconv.ParseUint(lanes, 10, 8)
	if err != nil {
		return t
	}
	return &ir.DataType{Kind: ir.VectorData, Name: t.Name + lanes, Size: (count + count%2) * t.Size, Element: t, Count: count}
}
