package session

import "sync"

// ballast makes Go's garbage collector run less often. The collector lets the heap grow by as much as is live, so with
// the few megabytes that most runs need it would run all the time, and take a third of a small launch's cost. Go has
// no setting for a least size of the heap. The ballast counts as live, but is never touched, and so takes no memory.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 32<<20) })
