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

	// retire drops its holds on the objects that the host could reach through this one.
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

// A Header tracks an object's life, which ends in two steps.
//
// The object is retired when the host may no longer use it: the host has released all its references, and cannot get
// the object from another one either, as it can get a context from a queue. That depends only on the host's calls and
// never on timing, so a use after release is reported in every run.
//
// The object is destroyed, and its memory freed, when it is retired and the last command is done with it too.
type Header struct {
	// Handle is for the C boundary.
	Handle uintptr
	// References counts those that the host owns.
	References uint32

	holds uint32 // counts the objects that the host can get this one from; they delay its retirement
	uses  uint32 // counts the commands, calls and children that need it; they delay its destruction

	platform          *Platform
	serial            uint64 // grows in the order of creation
	created, released finding.HostCall
	destructors       []func()
}

// Head returns h.
func (h *Header) Head() *Header { return h }

func (h *Header) retired() bool { return h.References == 0 && h.holds == 0 }

// OnDestroy registers a callback for the object's end. Callbacks run newest first.
func (h *Header) OnDestroy(callback func()) { h.destructors = append(h.destructors, callback) }

// initHeader sets up the header of a new object, without giving the host a reference. Most commands never get one.
func (p *Platform) initHeader(h *Header, at finding.HostCall) {
	p.serial++
	h.platform = p
	h.serial = p.serial
	h.created = at
}

// publish gives the host its first reference to an object.
func (p *Platform) publish(o Object, at finding.HostCall) {
	if o.Head().platform == nil {
		p.initHeader(o.Head(), at)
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
		withRelated(related("released", "the "+kind.Noun+" was released", h.released), creation(o))
	if kind.Invalid == InvalidMemObject {
		return refusal.withKind(finding.UseAfterFree)
	}
	return refusal
}

// creation returns the call that created an object, for a finding.
func creation(o Object) finding.Related {
	return related("created", "the "+o.Kind().Noun+" was created", o.Head().created)
}

// Retain adds a reference of the host's.
func Retain(o Object) { o.Head().References++ }

// Release drops a reference of the host's.
func Release(at finding.HostCall, o Object) error {
	h := o.Head()
	if h.References == 0 {
		return usedAfterRelease("the argument", o).
			Hinting("there is one release more than there were creations and retains")
	}
	if q, isQueue := o.(*Queue); isQueue {
		q.markFlushed()
	}
	h.References--
	h.released = at
	retireIfUnreachable(o)
	return nil
}

// hold keeps an object from being retired until dropHold is called.
func hold(o Object) { o.Head().holds++ }

func dropHold(o Object) {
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

// use keeps an object from being destroyed until endUse is called.
func use(o Object) { o.Head().uses++ }

func endUse(o Object) {
	h := o.Head()
	h.uses--
	if h.uses > 0 || !h.retired() {
		return
	}
	for _, callback := range slices.Backward(h.destructors) {
		h.platform.callbacks.add(callback)
	}
	o.destroy()
	h.destructors = nil
}

// keepParent keeps a parent for as long as a child lives. The child's retire method must call dropHold on the parent,
// and its destroy method must call endUse.
func keepParent(parent Object) {
	hold(parent)
	use(parent)
}
