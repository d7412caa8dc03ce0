// Package race finds data races.
package race

import (
	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// The names that other packages use.
var (
	ConflictTopic = check.ConflictTopic
	OtherReader   = check.FieldOtherReader
	StampFloor    = check.StampFloor
)

// StampGenerations is how many launches can use one shadow.
const StampGenerations = check.StampGenerations

// IsStamp reports whether a field leads to stamps.
func IsStamp(field ir.Field) bool {
	return check.FieldWriter <= field && field <= check.FieldOtherUpdater
}
