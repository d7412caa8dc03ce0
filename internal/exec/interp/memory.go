package interp

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// wordSize is the size of the largest value, and all the alignment that an object needs here.
const wordSize = 8

// resized returns a slice of some size with any contents. It reuses the memory of bytes if that is large enough.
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

// An objectMemory holds the copies of an object that the lanes of a wavefront use.
type objectMemory struct {
	start  unsafe.Pointer
	size   uint64
	stride uint64 // from one lane's copy to the next; 0 if they share one
}

// findMemories prepares a wavefront for the runner's launch.
func (w *wavefront) findMemories() {
	w.private = resized(w.private, w.privateSize*uint64(min(w.width, len(w.localIDs))))
	for i, o := range w.objects {
		memory := w.boundMemory(uint64(i))
		switch o.Space {
		case ir.Private:
			memory.start = startOf(w.private[w.offsets[i]:])
			memory.stride = w.privateSize
		case ir.Local:
			memory.start = startOf(w.local[w.offsets[i]:])
		}
		w.memories = append(w.memories, memory)
	}
}

func (w *wavefront) forgetMemories() {
	clear(w.memories)
	w.memories = w.memories[:0]
}

func (r *runner) boundMemory(object uint64) objectMemory {
	binding := &r.bindings[object]
	return objectMemory{start: binding.Memory, size: binding.Fields[ir.FieldSize]}
}

func (w *wavefront) memoryOf(object uint64) objectMemory {
	if object < uint64(len(w.memories)) {
		return w.memories[object]
	}
	return w.boundMemory(object)
}

// of returns a lane's copy. Its capacity ends with the object, so an access whose
// condition wrongly lets it leave the object panics, and does no harm.
func (m objectMemory) of(lane int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(m.start, uint64(lane)*m.stride)), m.size)
}

func startOf(bytes []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(bytes)) }

// access visits the bytes of each lane that performs a Read, Write or Update.
func (w *wavefront) access(in *instruction, lanes mask, size uint64, visit func(lane int, bytes []byte)) {
	objects, offsets, condition := w.vector(in.args[0]), w.vector(in.args[1]), w.vector(in.args[2])
	current := ^uint64(0) // the object whose memory was looked up last
	var memory objectMemory
	for lane := range lanes.all {
		if condition[lane] == 0 {
			continue
		}
		if objects[lane] != current {
			current = objects[lane]
			memory = w.memoryOf(current)
		}
		visit(lane, memory.of(lane)[offsets[lane]:][:size])
	}
}

func (w *wavefront) read(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result := w.vector(in.result)
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) { result[lane] = engine.Load(bytes) })
}

func (w *wavefront) write(in *instruction, lanes mask) {
	values := w.vector(in.args[3])
	w.access(in, lanes, in.value.Args[3].Type.Size(), func(lane int, bytes []byte) { engine.Store(bytes, values[lane]) })
}

// readers and writers have, by the size of the element, the methods for an object that is a constant.
// Go's race detector must not see them, as the races of a kernel are none of clinic's.
var (
	readers = [...]func(*wavefront, *instruction, mask){
		1: readKnown[uint8], 2: readKnown[uint16], 4: readKnown[uint32], 8: readKnown[uint64],
	}
	writers = [...]func(*wavefront, *instruction, mask){
		1: writeKnown[uint8], 2: writeKnown[uint16], 4: writeKnown[uint32], 8: writeKnown[uint64],
	}
)

type element interface {
	uint8 | uint16 | uint32 | uint64
}

//go:norace
func readKnown[E element](w *wavefront, in *instruction, lanes mask) {
	result, offsets, condition := w.vector(in.result), w.vector(in.args[1]), w.vector(in.args[2])
	memory := w.memoryOf(in.value.Args[0].Int)
	for lane := range lanes.all {
		result[lane] = 0
		if condition[lane] != 0 {
			result[lane] = uint64(*(*E)(memory.at(lane, offsets[lane], unsafe.Sizeof(E(0)))))
		}
	}
}

//go:norace
func writeKnown[E element](w *wavefront, in *instruction, lanes mask) {
	offsets, condition, values := w.vector(in.args[1]), w.vector(in.args[2]), w.vector(in.args[3])
	memory := w.memoryOf(in.value.Args[0].Int)
	for lane := range lanes.all {
		if condition[lane] != 0 {
			*(*E)(memory.at(lane, offsets[lane], unsafe.Sizeof(E(0)))) = E(values[lane])
		}
	}
}

// at returns the address of some bytes in a lane's copy. It panics if they leave the object.
func (m objectMemory) at(lane int, offset uint64, size uintptr) unsafe.Pointer {
	if offset >= m.size || m.size-offset < uint64(size) {
		panic("an access leaves its object")
	}
	return unsafe.Add(m.start, uint64(lane)*m.stride+offset)
}

func (w *wavefront) locate(in *instruction, lanes mask) {
	result, objects, offsets := w.vector(in.result), w.vector(in.args[0]), w.vector(in.args[1])
	for lane := range lanes.all {
		memory := w.memoryOf(objects[lane])
		result[lane] = uint64(uintptr(memory.start)) + uint64(lane)*memory.stride + offsets[lane]
	}
}

func (w *wavefront) clear(in *instruction, lanes mask) {
	memory := w.memoryOf(in.value.Args[0].Int)
	for lane := range lanes.all {
		clear(memory.of(lane))
	}
}
