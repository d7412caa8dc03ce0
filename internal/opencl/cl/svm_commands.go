package cl

import (
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
	"clinic/internal/opencl/hostmemory"
)

// sharedOperand returns the bytes at a pointer, which may lead to a block or to any memory of the host's.
func (r *Request) sharedOperand(name string, pointer Address, size uint64, write bool) (operand, error) {
	if pointer == 0 {
		return operand{}, InvalidValue.Because("%s is NULL", name)
	}
	if b := r.Queue.platform.shared.blockHolding(pointer); b != nil {
		if b.retired() {
			return operand{}, usedAfterFree(name, b)
		}
		if b.Context != r.Queue.Context {
			return operand{}, ofAnotherContext("the SVM block at "+name, b)
		}
		region := linear(b.offsetOf(pointer), size)
		return operand{b, region.shifted(b.offset), write}, b.contains("the region at "+name, region)
	}
	o := operand{layout: linear(uint64(pointer), size), write: write}
	if o.addresses().End == saturate.Overflow {
		return o, InvalidValue.Because("the size is so large that the end of the region at %s overflows", name)
	}
	block, found := hostmemory.Block(uint64(pointer))
	if found && uint64(pointer) < block.End && o.addresses().End > block.End {
		return o, InvalidValue.Because("the size is %d, but %s is %s before the end of its block from malloc",
			size, name, finding.Plural(block.End-uint64(pointer), "byte"))
	}
	return o, nil
}

// CopySVM enqueues a copy between two pointers.
func (r *Request) CopySVM(target, source Address, size uint64) (*Event, error) {
	return r.copyShared(commandSVMCopy, target, source, size)
}

func (r *Request) copyShared(command CommandType, target, source Address, size uint64) (*Event, error) {
	to, err := r.sharedOperand("dst_ptr", target, size, true)
	if err != nil {
		return nil, err
	}
	from, err := r.sharedOperand("src_ptr", source, size, false)
	if err != nil {
		return nil, err
	}
	if from.addresses().Overlaps(to.addresses()) {
		return nil, MemCopyOverlap.Because("the source and the destination overlap")
	}
	return r.move(command, from, to)
}

// FillSVM enqueues the repetition of a pattern at a pointer.
func (r *Request) FillSVM(pointer, pattern Address, patternSize, size uint64) (*Event, error) {
	return r.fillShared(commandSVMFill, "svm_ptr", pointer, pattern, patternSize, size)
}

func (r *Request) fillShared(
	command CommandType, name string, pointer, pattern Address, patternSize, size uint64,
) (*Event, error) {
	to, err := r.sharedOperand(name, pointer, size, true)
	if err != nil {
		return nil, err
	}
	if err := checkPattern(pattern, patternSize); err != nil {
		return nil, err
	}
	if uint64(pointer)%patternSize != 0 || size%patternSize != 0 {
		return nil, InvalidValue.Because("%s and the size %d must be multiples of pattern_size, %d",
			name, size, patternSize)
	}
	return r.fill(command, to, r.Queue.platform.copyValue("pattern", pattern, patternSize))
}

// needsMapping reports whether the host must map an operand's memory before it touches it.
func (o operand) needsMapping() bool { return o.buffer != nil && !o.buffer.isFineGrained() }

// MapSVM enqueues the mapping of shared memory, which only a coarse-grained block needs.
func (r *Request) MapSVM(flags MapFlags, pointer Address, size uint64) (*Event, error) {
	part, err := r.sharedOperand("svm_ptr", pointer, size, flags != MapRead)
	if err != nil {
		return nil, err
	}
	if err := flags.validate(part); err != nil {
		return nil, err
	}
	if !part.needsMapping() {
		return r.enqueue(&Event{Type: commandSVMMap}, nil)
	}
	_, e, err := r.beginMapping(commandSVMMap, flags, &mapping{operand: part})
	return e, err
}

// UnmapSVM enqueues the end of a mapping of shared memory.
func (r *Request) UnmapSVM(pointer Address) (*Event, error) {
	part, err := r.sharedOperand("svm_ptr", pointer, 0, false)
	if err != nil {
		return nil, err
	}
	if !part.needsMapping() {
		return r.enqueue(&Event{Type: commandSVMUnmap}, nil)
	}
	return r.endMapping(commandSVMUnmap, part.buffer, pointer)
}

// MigrateSVM enqueues the move of shared memory, which here stays where it is. Sizes may be nil.
func (r *Request) MigrateSVM(pointers []Address, sizes []uint64, flags uint64) (*Event, error) {
	if err := checkMigration(len(pointers), flags); err != nil {
		return nil, err
	}
	var parts []operand
	for i, pointer := range pointers {
		var size uint64
		if sizes != nil {
			size = sizes[i]
		}
		part, err := r.sharedOperand("an element of svm_pointers", pointer, size, true)
		if err != nil {
			return nil, err
		}
		if b := part.buffer; b != nil && size == 0 { // which stands for the whole block
			part.layout = linear(b.offset, b.Size)
		}
		parts = append(parts, part)
	}
	return r.migrate(commandSVMMigrate, parts, flags)
}

// FreeSVM enqueues the freeing of blocks, or if callback is not nil, a call of that in its place.
func (r *Request) FreeSVM(pointers []Address, callback func()) (*Event, error) {
	f := &freeCommand{callback: callback}
	for _, pointer := range pointers {
		if pointer == 0 || callback != nil {
			continue
		}
		b, err := r.Queue.Context.blockToFree(pointer)
		if err != nil {
			return nil, err
		}
		f.operands = append(f.operands, operand{b, linear(b.offset, b.Size), true})
	}
	return r.enqueue(&Event{Type: commandSVMFree}, f)
}

// A freeCommand is the work of clEnqueueSVMFree. For races it counts as a write of its blocks.
type freeCommand struct {
	transfer
	callback func()
}

func (f *freeCommand) prepare(e *Event) {
	p := e.platform
	if f.callback != nil {
		p.observe(e)
	}
	for _, o := range f.operands {
		if o.buffer.retired() {
			p.reportError(usedAfterFree("the pointer", o.buffer), e.created)
		} else {
			_ = Release(e.created, o.buffer) // this cannot fail, as the block is not retired
		}
	}
}

func (f *freeCommand) run() error {
	if f.callback != nil {
		f.callback()
	}
	return nil
}

func (*freeCommand) mayWrite(memory.Range) bool { return false }
func (f *freeCommand) touchesHost() bool        { return f.callback != nil }
