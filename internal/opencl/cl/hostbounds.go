package cl

// This file checks the host pointers that calls read and write through against the objects that they lead into.

import (
	"fmt"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
)

// A pointerUse is what a call reads or writes through one of its pointers.
type pointerUse struct {
	at        finding.HostCall
	parameter string
	addresses memory.Range
	write     bool
}

// A hostObject is the memory in which an access begins.
type hostObject struct {
	hostmemory.Region
	buffer *Buffer // if it is an SVM block, or a buffer that the host has mapped
}

func (o hostObject) String() string {
	switch {
	case o.buffer != nil:
		return o.buffer.Kind().withArticle()
	case o.Exact:
		return "a block from malloc"
	}
	return "an object of the host's"
}

// hostObject also looks among the buffers of a context, unless that is nil.
func (p *Platform) hostObject(c *Context, addresses memory.Range) (hostObject, bool) {
	if region, found := hostmemory.Object(addresses); found {
		return hostObject{Region: region}, true
	}
	b := p.shared.blockHolding(Address(addresses.Start))
	if b == nil && c != nil {
		b = c.buffers.holding(Address(addresses.Start))
	}
	if b == nil {
		return hostObject{}, false
	}
	return hostObject{hostmemory.Region{Range: b.addresses(), Freed: b.isBlock && b.retired()}, b}, true
}

// validPart returns the addresses of an access that lie in its object, and reports it if those are not all.
// The context may be nil.
func (p *Platform) validPart(c *Context, a pointerUse) memory.Range {
	if !p.checksBounds() || a.addresses.Size() == 0 {
		return a.addresses
	}
	object, found := p.hostObject(c, a.addresses)
	if !found || !object.Freed && object.Contains(a.addresses) {
		return a.addresses
	}
	valid := a.addresses.Within(object.Range)
	doing := fmt.Sprintf("%s %s", functionOf(a.at), verb(a.write))
	f := finding.Finding{
		Kind: finding.OutOfBounds, Severity: finding.Error,
		Message: fmt.Sprintf("%s past the end of %v, through %s", doing, object, a.parameter),
		Detail: fmt.Sprintf("it needs %s there, but has only %d; the rest is left out",
			finding.Plural(a.addresses.Size(), "byte"), valid.Size()),
		Hint: "sizes and pitches are in bytes, and a string needs room for its terminating 0",
	}
	if object.Freed {
		valid.End = valid.Start
		f.Kind = finding.UseAfterFree
		f.Message = fmt.Sprintf("%s %v that has been freed, through %s", doing, object, a.parameter)
		f.Detail = "the access is left out"
		f.Hint = "free the memory after the call, and after the end of its command"
	}
	if object.buffer != nil {
		f.Related = append(f.Related, creation(object.buffer))
	}
	p.report(f, a.at)
	return valid
}

// ValidSize returns how many of the bytes that a call reads or writes at a pointer lie within their object. It reports
// it if those are not all.
func (p *Platform) ValidSize(at finding.HostCall, parameter string, pointer Address, size uint64, write bool) uint64 {
	addresses := linear(uint64(pointer), size).extent()
	if p.Caller.Stack.Contains(addresses) && !hostmemory.KnowsVariables() {
		return size // most arguments lie there, and this spares them the search
	}
	return p.validPart(nil, pointerUse{at, parameter, addresses, write}).Size()
}

// HostBytes returns the bytes that a call reads at a pointer. It reports and leaves out those beyond their object.
func (p *Platform) HostBytes(at finding.HostCall, parameter string, pointer Address, size uint64) []byte {
	return pointer.Bytes(size)[:p.ValidSize(at, parameter, pointer, size, false)]
}

// copyValue returns a copy of a small value that a call reads at a pointer. The bytes beyond its object are zeros.
func (p *Platform) copyValue(parameter string, pointer Address, size uint64) []byte {
	value := make([]byte, size)
	copy(value, p.HostBytes(p.Caller.At, parameter, pointer, size))
	return value
}

// copyValid is copyRows between a buffer and host memory, which touches only the host's valid addresses.
func copyValid(from, to operand, valid memory.Range) {
	host := from
	if to.buffer == nil {
		host = to
	}
	if valid == host.addresses() {
		copyRows(from, to)
		return
	}
	for n, row := range host.layout.eachRow() {
		width := row.Within(valid).Size()
		if width == 0 {
			break
		}
		source, target := from, to
		source.layout = linear(from.layout.row(n).Start, width)
		target.layout = linear(to.layout.row(n).Start, width)
		copyBytes(source, target)
	}
	to.markWritten()
}
