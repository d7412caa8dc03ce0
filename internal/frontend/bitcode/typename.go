package bitcode

import (
	"regexp"
	"strconv"

	"clinic/internal/ir"
)

var pointerToNumbers = regexp.MustCompile(`^(u?char|u?short|u?int|u?long|half|float|double)(2|3|4|8|16)?\*$`)

// pointee returns what a type such as "float4*" points to, for code with no debug information. It returns nil for any other.
func pointee(typeName string) *ir.DataType {
	match := pointerToNumbers.FindStringSubmatch(typeName)
	if match == nil {
		return nil
	}
	t, lanes := ir.NumberType(match[1]), match[2]
	count, err := strconv.ParseUint(lanes, 10, 8)
	if err != nil {
		return t
	}
	return &ir.DataType{Kind: ir.VectorData, Name: t.Name + lanes, Size: (count + count%2) * t.Size, Element: t, Count: count}
}
