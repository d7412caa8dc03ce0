package random

import (
	"fmt"
	"strings"
)

// portableOperation returns a template whose result is the same on every implementation that rounds correctly.
func (g *generator) portableOperation(t numeric) string {
	if t.float {
		switch operation := pick(g, floatOperations...); operation {
		case "mad(#, #, #)":
			return "fma(#, #, #)"
		case "fmin(#, #)", "fmax(#, #)":
			return operation + " + 0.0f" // either zero may be the smaller one
		default:
			return operation
		}
	}
	switch operation := pick(g, integerOperations...); operation {
	case "# / #", "# % #":
		return fmt.Sprintf("%s((# & (%v)63) | (%[2]v)1)", strings.TrimSuffix(operation, "#"), t)
	case "# + #", "# - #", "# * #", "# << #", "-#":
		return wrapping(operation, t)
	default:
		return operation
	}
}

// wrapping makes an operation work on unsigned numbers, which cannot overflow.
func wrapping(operation string, t numeric) string {
	unsigned := "u" + strings.TrimPrefix(t.String(), "u")
	switch {
	case t.lanes > 1:
		return fmt.Sprintf("as_%v(%s)", t, strings.ReplaceAll(operation, "#", "as_"+unsigned+"(#)"))
	case unsigned == "ulong":
		return strings.ReplaceAll(operation, "#", "(ulong)#")
	default: // narrower types are promoted to int
		return strings.ReplaceAll(operation, "#", "(uint)#")
	}
}
