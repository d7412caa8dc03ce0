// Package influence finds what a value may influence.
package influence

import "clinic/internal/check"

// The names that other packages use.
var (
	ReachOfLine      = check.ReachOfLine
	ReachOfOrder     = check.ReachOfOrder
	ReachOfAddresses = check.ReachOfAddresses
)

// A Reach is all that some values may influence.
type Reach = check.Reach
