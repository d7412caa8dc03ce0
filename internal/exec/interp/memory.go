package interp

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"clinic/internal/compiler/ir"
)

// wordSize is the size of the largest value, and all the alignment that an object needs here.
const wordSize = 8

func resized(bytes []byte, size uint64) []byte { return slices.Grow(bytes[:0], int(size))[:size] }

// layOut places the objects of a space one after another, and returns their total size.
func (r *runner) layOut(space ir.Space) (size uint64) {
	for i, o := range r.objects {
		if o.Space == space {
			r.offsets[i] = size
			size += (r.bindings[i].Fields[ir.FieldSize] + wordSize - 1) &^ (wordSize - 1)
		}
	}
	return size
}

// A region is an object's memory for a whole wavefront.
type region struct {
	bytes  []byte
	size   uint64
	stride uint64 // from one lane's copy to the next; 0 if they share one
}

func (w *wavefront) region(object uint64) region {
	binding := &w.bindings[object]
	size := binding.Fields[ir.FieldSize]
	if object < uint64(len(w.objects)) {
		switch w.objects[object].Space {
		case ir.Private:
			return region{w.private[w.offsets[object]:], size, w.privateSize}
		case ir.Local:
			return region{w.local[w.offsets[object]:], size, 0}
		}
	}
	return region{unsafe.Slice((*byte)(binding.Memory), size), size, 0}
}

// of returns a lane's copy. Its capacity ends with the object, so an access whose
// condition wrongly lets it leave the object panics, and does no harm.
func (r *region) of(lane int) []byte { return r.bytes[uint64(lane)*r.stride:][:r.size:r.size] }

// access visits the bytes of each lane that performs a Read, Write or Update.
func (w *wavefront) access(in *instruction, lanes mask, size uint64, visit func(lane int, bytes []byte)) {
	objects, offsets, condition := w.vector(in.args[0]), w.vector(in.args[1]), w.vector(in.args[2])
	current, memory := ^uint64(0), region{}
	for lane := range lanes.all {
		if condition[lane] == 0 {
			continue
		}
		if objects[lane] != current {
			current, memory = objects[lane], w.region(objects[lane])
		}
		visit(lane, memory.of(lane)[offsets[lane]:][:size])
	}
}

func (w *wavefront) read(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result := w.vector(in.result)
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) { result[lane] = load(bytes) })
}

func (w *wavefront) write(in *instruction, lanes mask) {
	values := w.vector(in.args[3])
	w.access(in, lanes, in.value.Args[3].Type.Size(), func(lane int, bytes []byte) { store(bytes, values[lane]) })
}

func (w *wavefront) update(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result, operand, expected := w.vector(in.result), w.vector(in.args[3]), w.vector(in.args[4])
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) {
		result[lane] = modify(bytes, func(old uint64) uint64 { return in.compute(old, operand[lane], expected[lane]) })
	})
}

func (w *wavefront) clear(in *instruction, lanes mask) {
	memory := w.region(in.value.Args[0].Int)
	for lane := range lanes.all {
		clear(memory.of(lane))
	}
}

// load and store are hidden from Go's race detector: groups may race, as on a device, and marks in shadows do so by design.
//
//go:norace
func load(bytes []byte) uint64 {
	switch len(bytes) {
	case 1:
		return uint64(bytes[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(bytes))
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	}
	return binary.LittleEndian.Uint64(bytes)
}

//go:norace
func store(bytes []byte, bits uint64) {
	switch len(bytes) {
	case 1:
		bytes[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(bytes, bits)
	}
}

// misaligned orders the updates that a processor may refuse to make atomically.
var misaligned sync.Mutex

// modify changes four or eight bytes atomically, and returns what they held.
func modify(bytes []byte, change func(old uint64) uint64) uint64 {
	address := unsafe.Pointer(&bytes[0])
	if uintptr(address)&uintptr(len(bytes)-1) != 0 {
		misaligned.Lock()
		defer misaligned.Unlock()
		old := load(bytes)
		store(bytes, change(old))
		return old
	}
	if len(bytes) == wordSize {
		return exchange((*uint64)(address), atomic.LoadUint64, atomic.CompareAndSwapUint64, change)
	}
	return exchange((*uint32)(address), atomic.LoadUint32, atomic.CompareAndSwapUint32, change)
}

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

var atomicOps = map[ir.AtomicKind]ir.Op{
	ir.AtomicAdd: ir.Add, ir.AtomicSub: ir.Sub, ir.AtomicAnd: ir.And, ir.AtomicOr: ir.Or, ir.AtomicXor: ir.Xor,
	ir.AtomicSMin: ir.SMin, ir.AtomicSMax: ir.SMax, ir.AtomicUMin: ir.UMin, ir.AtomicUMax: ir.UMax,
}

// updater returns the function that gives the new contents of memory.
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
	return ir.Evaluator(atomicOps[kind], t, t)
}
