// Package engine is the contract between the code that launches a kernel and the two engines that run one: the
// interpreter and the JIT. It holds no engine itself.
//
// An engine compiles a kernel into a Program. For a Launch, each thread starts a Runner of that program, and has it run
// ranges of work-groups. Whenever the kernel has something to report, such as a failed check, the runner calls its
// Host.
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
	// It returns false if the launch's Stop cut it short. The kernel must have no ir.Yield.
	Run(first, end uint64) bool

	// Begin chooses the one group that TakeTurn runs, and gives up any earlier one. Those two methods serve
	// for a kernel that has an ir.Yield. Each of its resident groups needs a runner of its own.
	Begin(group uint64)
	// TakeTurn runs the group until each wavefront has ended, has paused, or waits at a barrier for one that has
	// paused. It appends those that have paused to pauses, so it appends nothing if the group has ended.
	// It returns false if the launch's Stop cut it short.
	TakeTurn(turn Turn, pauses []Pause) (_ []Pause, ok bool)

	// Close releases the runner's memory.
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

// A Binding gives an object its memory for one launch, and the numbers that describe it, such as its size. Generated
// code reads it, so it holds nothing but 64-bit words.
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

// A Host receives the calls that a running kernel makes. Each thread has its own, which its runners share.
type Host interface {
	// Notify delivers an ir.Notify whose condition held for item.
	// The arguments after the condition are valid only during the call, and must not be changed.
	Notify(notify *ir.Value, item Item, args []uint64)

	// Find answers an ir.Find: it returns the index of the global object that holds an address, or 0 if none does.
	Find(address uint64) uint32

	// Diverged says that no work-item of the group can go on, and that they do not all
	// wait at one barrier. It gives the barrier of each work-item, nil for one that has
	// ended. The runner then releases all who wait.
	Diverged(group uint64, barriers []*ir.Value)

	// Stopped says where in the kernel a work-item was when its runner obeyed a Stop.
	Stopped(item Item, at *ir.Pos)
}
