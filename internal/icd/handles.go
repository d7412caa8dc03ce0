package icd

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"clinic/internal/opencl/cl"
	"clinic/internal/sys/pages"
)

// A handle is what the host has for an object. The loader reads the dispatch table's
// address from it, so it points to a word that holds that address for ever.
type handle uintptr

const (
	maxHandles = 1 << 24
	// quarantine is the number of released handles that are remembered before the oldest is used again.
	quarantine = 1 << 14
)

// The platform and the device have the first two handles, and no object.
const (
	platformIndex = iota
	deviceIndex
	firstObjectIndex
)

// handles is the table of all handles. They are the addresses of consecutive words in one range of memory, so an
// object's index is found by arithmetic. A wild handle from the host is thus recognised without reading through it.
type handles struct {
	unused   []byte // address space for further words
	base     uintptr
	dispatch uintptr
	objects  []cl.Object // by index
	retired  []int       // the indices of released objects, oldest first
}

const wordSize = unsafe.Sizeof(uintptr(0))

func newHandles(dispatch uintptr) (*handles, error) {
	space, err := pages.Reserve(maxHandles * int(wordSize))
	if err != nil {
		return nil, fmt.Errorf("cannot reserve memory for handles: %w", err)
	}
	t := &handles{
		unused:   space,
		base:     uintptr(unsafe.Pointer(&space[0])),
		dispatch: dispatch,
		objects:  make([]cl.Object, firstObjectIndex),
	}
	return t, t.addPage()
}

// addPage makes more handles. They are read-only, as a host may pass one where a result should go.
func (t *handles) addPage() error {
	if len(t.unused) == 0 {
		return fmt.Errorf("there are more than %d OpenCL objects at once", maxHandles-quarantine)
	}
	page := t.unused[:os.Getpagesize()]
	if err := pages.Protect(page, pages.ReadWrite); err != nil {
		return err
	}
	for word := range slices.Chunk(page, int(wordSize)) {
		binary.NativeEndian.PutUint64(word, uint64(t.dispatch))
	}
	t.unused = t.unused[len(page):]
	return pages.Protect(page, pages.ReadOnly)
}

func (t *handles) at(index int) handle { return handle(t.base + uintptr(index)*wordSize) }

func (t *handles) platform() handle { return t.at(platformIndex) }
func (t *handles) device() handle   { return t.at(deviceIndex) }

func (t *handles) index(h uintptr) (int, bool) {
	offset := h - t.base
	return int(offset / wordSize), offset%wordSize == 0 && offset/wordSize < uintptr(len(t.objects))
}

// Lookup implements cl.Handles. The object may have been released.
func (t *handles) Lookup(h uintptr) cl.Object {
	if index, ok := t.index(h); ok {
		return t.objects[index]
	}
	return nil
}

// of returns an object's handle, which it gets when first asked for.
func (t *handles) of(o cl.Object) handle {
	head := o.Head()
	if head.Handle != 0 {
		return handle(head.Handle)
	}
	index := len(t.objects)
	if len(t.retired) > quarantine {
		index = t.retired[0]
		t.retired = t.retired[1:]
		t.objects[index] = o
	} else {
		if index == maxHandles-len(t.unused)/int(wordSize) {
			if err := t.addPage(); err != nil {
				panic(err) // fails the call
			}
		}
		t.objects = append(t.objects, o)
	}
	head.Handle = uintptr(t.at(index))
	return t.at(index)
}

func (t *handles) retire(o cl.Object) {
	if index, ok := t.index(o.Head().Handle); ok {
		t.retired = append(t.retired, index)
	}
}

// resolveNamed returns the live object that the host passed for a parameter.
func resolveNamed[T cl.Object](c *call, parameter string, h handle) (T, error) {
	o, refusal := cl.Resolve[T](parameter, uintptr(h), c.handles.Lookup(uintptr(h)))
	if refusal != nil {
		return o, refusal
	}
	return o, nil
}

// resolve is resolveNamed for a function's only parameter of that type.
func resolve[T cl.Object](c *call, h handle) (T, error) {
	var none T
	return resolveNamed[T](c, none.Kind().Parameter, h)
}

// resolveList returns the objects of a list. OpenCL may have one error code for a malformed list, and another for
// a bad element.
func resolveList[T cl.Object](
	c *call, name string, length uint64, at cl.Address, badList, badElement cl.Code,
) ([]T, error) {
	handles, err := list[handle](c, badList, name, length, at)
	if err != nil {
		return nil, err
	}
	var objects []T
	for i, h := range handles {
		o := c.handles.Lookup(uintptr(h))
		object, refusal := cl.Resolve[T](name, uintptr(h), o)
		if refusal != nil {
			// The name with its index is made only here, because good lists are common and formatting is slow.
			_, refusal = cl.Resolve[T](fmt.Sprintf("%s[%d]", name, i), uintptr(h), o)
			refusal.Code = badElement
			return nil, refusal
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func retain[T cl.Object](c *call, h *handle) error {
	o, err := resolve[T](c, *h)
	if err == nil {
		cl.Retain(o)
	}
	return err
}

func release[T cl.Object](c *call, h *handle) error {
	o, err := resolve[T](c, *h)
	if err != nil {
		return err
	}
	return cl.Release(c.at, o)
}
