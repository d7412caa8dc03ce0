// Package suite has the table of all checks.
package suite

import (
	"clinic/internal/check"
	"clinic/internal/check/aliasing"
	"clinic/internal/check/arith"
	"clinic/internal/check/async"
	"clinic/internal/check/barrier"
	"clinic/internal/check/bounds"
	"clinic/internal/check/footprint"
	"clinic/internal/check/image"
	"clinic/internal/check/race"
	"clinic/internal/check/secondary"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/ir"
)

// checks lists the checks in the order of their passes, which must be that of their phases; see check.Phase.
var checks = []*check.Check{
	// check.TestValues
	image.Check,
	bounds.Check,
	arith.Check,
	arith.FiniteCheck,
	arith.NaNCheck,
	// check.TrackValues
	uninit.Check,
	// check.KeepRecords
	race.Check,
	aliasing.Check,
	footprint.Check,
	async.Check,
	barrier.Check,
}

var all = func() *check.Suite {
	s, err := check.NewSuite(checks, secondary.Filter)
	if err != nil {
		panic(err)
	}
	return s
}()

// Insert returns a copy of a kernel with the checks that the options ask for; see check.Suite.Insert.
func Insert(source *ir.Function, o check.Options) (*ir.Function, *check.Inserted) {
	return all.Insert(source, o)
}

// Checks returns the table, which the caller must not change.
func Checks() []*check.Check { return checks }

// Begin is the first step of Insert; see check.Suite.Begin.
func Begin(source *ir.Function, o check.Options) (*ir.Function, *check.Inserted) {
	return all.Begin(source, o)
}
