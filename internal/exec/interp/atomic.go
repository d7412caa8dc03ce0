package interp

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"clinic/internal/compiler/ir"
)

func (w *wavefront) update(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result, operand, expected := w.vector(in.result), w.vector(in.args[3]), w.vector(in.args[4])
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) {
		result[lane] = modify(bytes, func(old uint64) uint64 { return in.compute(old, operand[lane], expected[lane]) })
	})
}

// misalignedLock guards the updates at misaligned addresses, which a processor may refuse to make atomically.
var misalignedLock sync.Mutex

// modify changes four or eight bytes atomically, and returns what they held.
func modify(bytes []byte, change func(old uint64) uint64) uint64 {
	address := unsafe.Pointer(&bytes[0])
	if uintptr(address)&uintptr(len(bytes)-1) != 0 {
		misalignedLock.Lock()
		defer misalignedLock.Unlock()
		old := load(bytes)
		store(bytes, change(old))
		return old
	}
	if len(bytes) == wordSize {
		return exchange((*uint64)(address), atomic.LoadUint64, atomic.CompareAndSwapUint64, change)
	}
	return exchange((*uint32)(address), atomic.LoadUint32, atomic.CompareAndSwapUint32, change)
}

// exchange changes a word with a compare-and-swap loop, and returns what it held.
func exchange[Word uint32 | uint64](
	word *Word, load func(*Word) Word, swap func(_ *Word, old, next Word) bool, change func(uint64) uint64,
) uint64 {
	for {
		old := load(word)
		if next := Word(change(uint64(old))); next == old || swap(word, old, next) {
			return uint64(old)
		}
	}
}

// updater returns the function that gives the contents of memory after an atomic operation.
func updater(kind ir.AtomicKind, t ir.Type) func(old, operand, expected uint64) uint64 {
	switch kind {
	case ir.AtomicLoad:
		return func(old, _, _ uint64) uint64 { return old }
	case ir.AtomicStore, ir.AtomicExchange:
		return func(_, operand, _ uint64) uint64 { return operand }
	case ir.AtomicCompareExchange:
		return func(old, operand, expected uint64) uint64 {
			if old == expected {
				return operand
			}
			return old
		}
	}
	return ir.Evaluator(kind.Op(), t, t)
}
