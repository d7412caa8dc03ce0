// Package bounds finds accesses outside their objects.
package bounds

import "clinic/internal/check"

// The names that other packages use.
var (
	Denied          = check.Denied
	HasMappings     = check.HasMappings
	ExcusePermitted = check.ExcusePermitted
	Classify        = check.Classify
)
