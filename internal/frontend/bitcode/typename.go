package bitcode

import (
	"regexp"
	"strconv"

	"clinic/internal/ir"
)

var pointerToNumbers = regexp.MustCompile(`^((u?)(char|short|int|long|half|float|double))(2|3|4|8|16)?\*$`)

// pointee returns what a type such as "float4*" points to, for code with no debug information. It returns nil for any other.
func pointee(typeName string) *ir.DataType {
	match := pointerToNumbers.FindStringSubmatch(typeName)
	if match == nil {
		return nil
	}
	name, unsigned, base, lanes := match[1], match[2] != "", match[3], match[4]
	t := &ir.DataType{Kind: ir.FloatData, Name: name, Size: map[string]uint64{"half": 2, "float": 4, "double": 8}[base]}
	if t.Size == 0 {
		if t.Kind, t.Size = ir.SignedData, map[string]uint64{"char": 1, "short": 2, "int": 4, "long": 8}[base]; unsigned {
			t.Kind = ir.UnsignedData
		}
	}
	count, err := strconv.ParseUint(lanes, 10, 8)
	if err != nil {
		return t
	}
	return &ir.DataType{Kind: ir.VectorData, Name: name + lanes, Size: (count + count%2) * t.Size, Element: t, Count: count}
}
