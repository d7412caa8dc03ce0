// Package engine says what it means to run a kernel. The interpreter and the JIT implement it.
package engine

import (
	"unsafe"

	"clinic/internal/compiler/ir"
)

// A Program is a kernel in object form (see package ir) that an engine has made ready.
// It is safe for concurrent use.
type Program interface {
	// Start returns a runner for one thread's share of a launch.
	Start(launch *Launch, host Host) (Runner, error)
}

// A Runner runs work-groups on the calling goroutine. It owns their local and private memory.
type Runner interface {
	// Run runs the groups numbered from first up to end, starting them in order.
	// It returns false if the launch's Stop cut it short.
	Run(first, end uint64) bool
	// Close ends the runner's use.
	Close()
}

// A Launch is what the runners of one launch share.
type Launch struct {
	Grid Grid
	// Objects has a binding for each object of the kernel, by index. Host.Find may bind
	// further ones, between the slice's length and its capacity.
	Objects []Binding
	Stop    *Stop
}

// A Binding gives an object its memory and its facts for one launch.
// Generated code reads it, so it holds nothing but 64-bit words.
type Binding struct {
	// Memory is where a global or constant object's bytes are. The runner
	// supplies ir.FieldSize bytes for a local or private object.
	Memory unsafe.Pointer
	Fields [ir.FieldCount]uint64
}

// Bytes returns the memory of a global or constant object, or nil if it has none.
func (b *Binding) Bytes() []byte {
	if b.Memory == nil {
		return nil
	}
	return unsafe.Slice((*byte)(b.Memory), b.Fields[ir.FieldSize])
}

// A Host hears from one runner, on that runner's goroutine.
type Host interface {
	// Notify delivers an ir.Notify whose condition held for item.
	// The arguments after the condition are valid only during the call.
	Notify(notify *ir.Value, item Item, args []uint64)

	// Find answers an ir.Find with the index of a bound global object, or 0.
	Find(address uint64) uint32

	// Diverged says that no work-item of the group can go on, and that they do not all
	// wait at one barrier. It gives the barrier of each work-item, nil for one that has
	// ended. The runner then releases all who wait.
	Diverged(group uint64, barriers []*ir.Value)

	// Stopped says where a work-item stood when its runner obeyed a Stop.
	Stopped(item Item, at *ir.Pos)
}

// A Counter is a Host that takes many notices at once if they only repeat one that it has heard.
// A bug in a hot loop gives billions.
type Counter interface {
	// Repeating reports whether that is so for a Notify, in the work-items from one on, given which first argument.
	Repeating(notify *ir.Value, from Item) (first uint64, ok bool)

	// Count takes n such notices, with the extremes of their second argument; zeros if they have none.
	Count(notify *ir.Value, n uint64, least, greatest int64)
}
