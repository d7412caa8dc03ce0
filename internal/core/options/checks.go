package options

import (
	"fmt"
	"slices"
	"strings"
)

// Checks is a set of checks.
type Checks uint

// The checks that --checks names. Each has its name at the same position in checkNames.
const (
	Bounds Checks = 1 << iota
	Races
	Uninit
	Sync
	Arith
	API
	NaN
	Aliasing

	endOfChecks
)

const (
	// OptionalChecks run only if --checks names them, as correct programs may trigger them too.
	OptionalChecks = NaN | Aliasing
	// AllChecks is the default, and what "all" means in --checks.
	AllChecks = (endOfChecks - 1) &^ OptionalChecks
)

// Has reports whether any check of other is in c.
func (c Checks) Has(other Checks) bool { return c&other != 0 }

// checkNames is in the order of the checks' bits.
var checkNames = []string{"bounds", "races", "uninit", "sync", "arith", "api", "nan", "aliasing"}

// String returns the set as --checks takes it.
func (c Checks) String() string {
	var names []string
	for bit, name := range checkNames {
		if c.Has(1 << bit) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ",")
}

func parseChecks(list string) (Checks, error) {
	if list == "none" {
		return 0, nil
	}
	var checks Checks
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		switch bit := slices.Index(checkNames, name); {
		case name == "all":
			checks |= AllChecks
		case bit >= 0:
			checks |= 1 << bit
		default:
			return 0, fmt.Errorf("there is no check %q: give none, or some of all,%s",
				name, strings.Join(checkNames, ","))
		}
	}
	return checks, nil
}
