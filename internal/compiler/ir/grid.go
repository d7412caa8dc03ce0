package ir

// DividesRange reports whether a value is the quotient or the remainder of a global size by the local size of that dimension.
func (v *Value) DividesRange() bool {
	return (v.Op == UDiv || v.Op == URem) && v.Args[0].Op == GlobalSize && v.Args[1].Op == LocalSize && v.Args[0].Int == v.Args[1].Int
}
