// Package suite has the table of checks.
package suite

import "clinic/internal/check"

// The names that other packages use.
var (
	Insert = check.Insert
)
