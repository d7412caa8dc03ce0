// Package footprint records the bytes that a launch touches.
package footprint

import (
	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// Ranges returns the bytes of a buffer that a launch has touched, given the contents of its shadows.
func Ranges(contents func(ir.Field) []byte) (read, written []memory.Range) {
	pages := contents(check.FieldPages)
	return check.Footprint(contents(check.FieldBytesRead), pages), check.Footprint(contents(check.FieldBytesWritten), pages)
}
