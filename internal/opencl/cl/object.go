package cl

import (
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// An Object is anything that the host knows by a handle and whose references it counts.
type Object interface {
	// Head returns what all objects have.
	Head() *Header
	// Kind also answers for a nil pointer.
	Kind() *Kind

	// retire lets go of the objects that the host could reach through this one.
	retire()
	// destroy frees the object, which no command needs any more.
	destroy()
}

// A Kind is a type of object.
type Kind struct {
	Noun      string // "buffer"
	Type      string // "cl_mem"
	Parameter string // what the specification calls one: "buffer"
	Release   string // "clReleaseMemObject"
	Invalid   Code   // for a handle that is not a live object of this kind
}

func (k *Kind) withArticle() string {
	if strings.ContainsAny(k.Noun[:1], "aeiouS") {
		return "an " + k.Noun
	}
	return "a " + k.Noun
}

// A Header tracks an object's life, which has two ends. It is retired when the host has no more
// right to it, which never depends on timing; and destroyed when the last command is done with it too.
type Header struct {
	// Handle is for the C boundary.
	Handle uintptr
	// References counts those that the host owns.
	References uint32

	holds uint32 // objects that lead to this one, as a queue does to its context
	uses  uint32 // commands and calls in progress

	platform          *Platform
	serial            uint64
	created, released finding.HostCall
	destructors       []func()
}

// Head returns h.
func (h *Header) Head() *Header { return h }

func (h *Header) retired() bool { return h.References == 0 && h.holds == 0 }

// OnDestroy registers a callback for the object's end. Callbacks run newest first.
func (h *Header) OnDestroy(callback func()) { h.destructors = append(h.destructors, callback) }

// number makes an object that the host does not know of yet.
func (p *Platform) number(h *Header, at finding.HostCall) {
	p.serial++
	h.platform, h.serial, h.created = p, p.serial, at
}

// publish gives the host its first reference to an object.
func (p *Platform) publish(o Object, at finding.HostCall) {
	if o.Head().platform == nil {
		p.number(o.Head(), at)
	}
	o.Head().References = 1
	p.live[o] = struct{}{}
}

// Resolve returns the object that the host passed for a parameter, if it is a live one of the right kind.
// The object is nil if the handle leads to none.
func Resolve[T Object](parameter string, handle uintptr, o Object) (T, *Error) {
	wanted, ok := o.(T)
	if ok && !o.Head().retired() {
		return wanted, nil
	}
	var none T
	kind := none.Kind()
	switch {
	case handle == 0:
		return none, kind.Invalid.Because("%s is NULL, not a %s", parameter, kind.Type)
	case o == nil:
		return none, kind.Invalid.Because("%s is not a %s that OpenCL returned", parameter, kind.Type)
	case !ok:
		return none, kind.Invalid.Because("%s is a %s, not a %s", parameter, o.Kind().Type, kind.Type)
	}
	return none, usedAfterRelease(parameter, o)
}

func usedAfterRelease(parameter string, o Object) *Error {
	h, kind := o.Head(), o.Kind()
	refusal := kind.Invalid.Because("%s is a %s that has been released", parameter, kind.Type).
		seeing(related("released", "the "+kind.Noun+" was released", h.released), creation(o))
	if kind.Invalid == InvalidMemObject {
		return refusal.as(finding.UseAfterFree)
	}
	return refusal
}

func creation(o Object) finding.Related {
	return related("created", "the "+o.Kind().Noun+" was created", o.Head().created)
}

// Retain adds a reference of the host's.
func Retain(o Object) { o.Head().References++ }

// Release drops a reference of the host's.
func Release(at finding.HostCall, o Object) error {
	h := o.Head()
	if h.References == 0 {
		return usedAfterRelease("the argument", o).Hinting("there is one release more than there were creations and retains")
	}
	h.References--
	h.released = at
	retireIfUnreachable(o)
	return nil
}

func hold(o Object) { o.Head().holds++ }

func letGo(o Object) {
	o.Head().holds--
	retireIfUnreachable(o)
}

func retireIfUnreachable(o Object) {
	h := o.Head()
	if !h.retired() {
		return
	}
	use(o)
	delete(h.platform.live, o)
	h.platform.Retired(o)
	o.retire()
	endUse(o)
}

func use(o Object) { o.Head().uses++ }

func endUse(o Object) {
	h := o.Head()
	if h.uses--; h.uses > 0 || !h.retired() {
		return
	}
	for _, callback := range slices.Backward(h.destructors) {
		h.platform.callbacks.add(callback)
	}
	o.destroy()
	h.destructors = nil
}

// adopt keeps a parent for as long as a child lives: its retire must call letGo, and its destroy endUse.
func adopt(parent Object) {
	hold(parent)
	use(parent)
}
