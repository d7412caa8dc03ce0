//go:build !amd64

package interp

// No other processor has routines, so nothing calls these functions. See steps_amd64.go.
var hasRoutines, hasAVX512 = false, false

func runSteps(*step, *uint64, *objectMemory, mask) int { return 0 }
func whereSet(*vector, mask) mask                      { return 0 }
func broadcast(*vector, mask, uint64)                  {}
