// Package uninit finds uses of uninitialised values.
package uninit

import "clinic/internal/check"

// The names that other packages use.
var (
	Written = check.FieldWritten
)
