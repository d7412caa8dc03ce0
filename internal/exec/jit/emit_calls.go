package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// callRunner emits a call of a site's callee, which is usually runner.serve, and returns its answer.
func (e *emitter) callRunner(s site, vector, word llvm.Value) llvm.Value {
	offset := uint64(len(e.sites)) * uint64(unsafe.Sizeof(callee{}))
	e.sites = append(e.sites, s)
	// The load is volatile, or LLVM would compute the address of each callee ahead of the loops, and spill them all.
	callees := e.LoadVolatile(e.context.Pointer(), e.advance(e.frame, e.i64(uint64(unsafe.Offsetof(frame{}.callees)))))
	self := e.advance(callees, e.i64(offset))
	function := e.Load(e.context.Pointer(), self)
	return e.Call(calleeSignature(e.context), function, self, e.group, vector, word, e.scratch)
}

// newArgument returns the place of a call's argument, in which each lane takes the size of its type, and an I1 a byte.
func (e *emitter) newArgument(index int, t ir.Type) argument {
	size := max(t, ir.I8).Size()
	start := int(e.plan.scratch.arguments) + index*argumentSize*e.lanes
	return argument{start: start, stride: int(size), mask: 1<<(8*size) - 1}
}

func (e *emitter) argumentPointer(a argument) llvm.Value {
	return e.advance(e.scratch, e.i64(uint64(a.start)))
}

// passArguments stores values for the runner.
func (e *emitter) passArguments(values []*ir.Value) (arguments []argument) {
	for i, v := range values {
		a := e.newArgument(i, v.Type)
		var value llvm.Value
		if e.shape(v).Uniform() {
			value = e.base(v)
			a.stride = 0
		} else {
			value = e.vector(v)
		}
		if v.Type == ir.I1 {
			value = e.Resize(value, typeLike(value, e.scalarType(ir.I8)))
		}
		e.Store(e.argumentPointer(a), value)
		arguments = append(arguments, a)
	}
	return arguments
}

// notify emits an ir.Notify. Its condition seldom holds, so a scalar test comes first where there is one.
func (e *emitter) notify(v *ir.Value) {
	testLanes := func() {
		lanes := e.enabled(v.Args[0])
		e.unless(e.Not(e.any(lanes)), func() {
			s := site{kind: notifyLanes, value: v, arguments: e.passArguments(v.Args[1:])}
			for i, a := range s.arguments {
				if a.stride != 0 {
					s.varying = append(s.varying, varyingArgument{a, i})
				}
			}
			e.callRunner(s, e.vectorIndex, e.maskBits(lanes))
		})
	}
	if noLane, ok := e.allLanesAre(v.Args[0], false); ok {
		e.unless(noLane, testLanes)
	} else {
		testLanes()
	}
}

// find emits an ir.Find.
func (e *emitter) find(v *ir.Value) {
	addresses := e.newArgument(0, ir.I64)
	e.Store(e.argumentPointer(addresses), e.vector(v.Args[0]))
	e.callRunner(site{kind: findObjects, value: v, arguments: []argument{addresses}}, e.vectorIndex, e.maskBits(e.mask))
	objects := e.Load(e.vectorType(ir.I64), e.argumentPointer(addresses))
	e.define(v, e.Resize(objects, e.vectorType(ir.Obj)))
}

// stopUnless returns from the function if a condition fails, after the code that report emits.
func (e *emitter) stopUnless(condition llvm.Value, report func()) {
	proceed, stop := e.newBlock(), e.newBlock()
	e.BranchLikely(condition, proceed, stop)
	e.MoveTo(stop)
	report()
	e.Return(e.i64(0))
	e.MoveTo(proceed)
}
