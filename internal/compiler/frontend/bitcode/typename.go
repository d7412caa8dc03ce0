package bitcode

import (
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// numericTypeName matches the name of a scalar or vector type, or of a pointer to one. Where Clang has resolved the
// typedefs, it spells a vector with an attribute.
var numericTypeName = regexp.MustCompile(`^(u?char|u?short|u?int|u?long|half|float|double)` +
	`(?:(2|3|4|8|16)| __attribute__\(\(ext_vector_type\((\d+)\)\)\))?\*?$`)

// parseNumericType returns the scalar or vector type that a name such as "float4*" is or points to, or nil if it is
// neither. It serves for the parameters of kernels that have no debug information.
func parseNumericType(typeName string) *ir.DataType {
	match := numericTypeName.FindStringSubmatch(strings.Replace(typeName, "unsigned ", "u", 1))
	if match == nil {
		return nil
	}
	t := ir.NumberType(match[1])
	lanes := match[2] + match[3]
	count, err := strconv.ParseUint(lanes, 10, 8)
	if err != nil {
		return t
	}
	size := (count + count%2) * t.Size // three lanes take the room of four
	return &ir.DataType{Kind: ir.VectorData, Name: t.Name + lanes, Size: size, Element: t, Count: count}
}
