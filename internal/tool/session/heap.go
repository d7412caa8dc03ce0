package session

// ballast makes Go's garbage collector run less often. The collector lets the heap grow by as much as is live, so with
// the few megabytes that most runs need it would run all the time, and take a third of a small launch's cost. Go has
// no setting for a least size of the heap. The ballast counts as live, but is never touched, and so takes no memory.
// It is made at the very start, as Go would have to clear it if any of its pages had been used before.
var ballast = make([]byte, 32<<20)
