package jit

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
)

// A callee is what one site of a code calls, on one runner. Generated code finds it by the site's index, and calls
//
//	i64 function(callee *self, i64 group, i64 vector, i64 word, byte *scratch)
//
// The scratch memory is also passed to tell LLVM that the runner may use it.
type callee struct {
	// function is serve, or for the rest of a launch a counting routine. It must be the first field.
	function uintptr
	// serve is the function that calls runner.serve.
	serve  uintptr
	runner *runner
	site   *site

	// The remaining fields are set when a site gives its first notice in a launch.
	deliver  func(item engine.Item, args []uint64)
	counter  *engine.Counter
	counting *countingRoutine // nil if the counter is
}

func calleeSignature(context llvm.Context) llvm.Type {
	i64, pointer := context.Int(64), context.Pointer()
	return i64.Function(pointer, i64, i64, i64, pointer)
}

// calleesOf returns the runner's callees for a code, by the index of the site.
func (r *runner) calleesOf(c *code) *callee {
	which := 0
	if c != r.program.main {
		which = 1
	}
	if r.callees[which] == nil {
		r.callees[which] = make([]callee, max(len(c.sites), 1))
		for i := range c.sites {
			r.callees[which][i] = r.newCallee(&c.sites[i])
		}
	}
	return &r.callees[which][0]
}

func (r *runner) newCallee(s *site) callee {
	return callee{function: callback, serve: callback, runner: r, site: s}
}

// route asks the host what becomes of the notices of a callee's site.
func (r *runner) route(c *callee) {
	route := engine.RouteOf(r.host, c.site.value)
	c.deliver = route.Deliver
	c.counter = route.Counter
	if c.counter != nil {
		c.counting = r.program.countingRoutineFor(r.code, countedArgumentsOf(c.site, c.counter))
	}
	r.routed = append(r.routed, c)
}

// forgetRoutes ends the callees' use of the launch's host.
func (r *runner) forgetRoutes() {
	for _, c := range r.routed {
		*c = r.newCallee(c.site)
	}
	r.routed = r.routed[:0]
}
