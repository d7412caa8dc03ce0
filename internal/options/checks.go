package options

// Checks is a set of checks.
type Checks uint

// The checks that --checks names.
const (
	Bounds Checks = 1 << iota
	Races
	Uninit
	Sync
	Arith
	API
	NaN

	AllChecks = Bounds | Races | Uninit | Sync | Arith | API
)

// Has reports whether any check of other is in c.
func (c Checks) Has(other Checks) bool { return c&other != 0 }

// Engine selects how kernels run.
type Engine string

// The engines that --engine names.
const (
	Auto   Engine = "auto"
	JIT    Engine = "jit"
	Interp Engine = "interp"
)
