package cl

import "clinic/internal/core/finding"

// A Context is an OpenCL context. It has the platform's one device.
type Context struct {
	Header
	// Properties is the list that the host gave, with its terminator.
	Properties []uint64

	buffers      addressIndex // those that have memory of their own
	inHostMemory []*Buffer    // those that use the host's own memory, and so may overlap; oldest first
	queues       int          // how many are not yet destroyed
	outOfOrder   int          // how many of those queues are out of order
}

var contextKind = &Kind{"context", "cl_context", "context", "clReleaseContext", InvalidContext}

// Kind implements Object.
func (*Context) Kind() *Kind { return contextKind }

func (*Context) retire()  {}
func (*Context) destroy() {}

// NewContext creates a context.
func (p *Platform) NewContext(at finding.HostCall, properties []uint64) *Context {
	p.noteExpensiveCall()
	c := &Context{Properties: properties}
	p.publish(c, at)
	return c
}

// allowsUnorderedCommands reports whether two commands of the context could be unordered.
func (c *Context) allowsUnorderedCommands() bool { return c.queues > 1 || c.outOfOrder > 0 }

// owns refuses an object unless its owner is this context.
func (c *Context) owns(o Object, owner *Context) error {
	if owner == c {
		return nil
	}
	return ofAnotherContext("the "+o.Kind().Noun, o)
}

// ofAnotherContext returns the refusal of an object that a call may not use, as it is of another context.
func ofAnotherContext(name string, o Object) *Error {
	return InvalidContext.Because("%s belongs to another context", name).withRelated(creation(o))
}
