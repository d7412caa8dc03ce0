package jit

import (
	"unsafe"

	"clinic/internal/ir"
	"clinic/internal/llvm"
)

// A site is a place where generated code calls its runner.
type site struct {
	kind  siteKind
	value *ir.Value
	// uniform says, for each argument in the scratch memory, that only the first lane is there.
	uniform []bool
	region  int
}

type siteKind uint8

// What a site wants, and what it passes as its word.
const (
	notifyLanes   siteKind = iota // the mask
	findObjects                   // the mask; each lane's answer replaces its address
	chooseRegion                  // the state of the work-items that have just run; the answer is that of the next
	stopInLoop                    // the mask
	stopAtBarrier                 // nothing
)

// callHost emits a call of runner.serve.
func (e *emitter) callHost(s site, vector, word llvm.Value) llvm.Value {
	e.result.sites = append(e.result.sites, s)
	i64 := e.scalarType(ir.I64)
	// The scratch memory is passed only to tell LLVM that the host may use it.
	return e.Call(i64.Function(i64, i64, i64, i64, i64, e.scratch.Type()), e.framePointer(unsafe.Offsetof(frame{}.callback)),
		e.frameWord(unsafe.Offsetof(frame{}.runner), 0), e.i64(uint64(len(e.result.sites)-1)), e.group, vector, word, e.scratch)
}

func (c *code) argumentStart(index int) uint64 {
	return c.scratch.arguments + 8*uint64(index*c.layout.Lanes())
}

func (e *emitter) argumentPointer(index int) llvm.Value {
	return e.advance(e.scratch, e.i64(e.result.argumentStart(index)))
}

// passArguments stores values for the host, each lane in its own type's size, and an I1 in a byte.
func (e *emitter) passArguments(args []*ir.Value) (uniform []bool) {
	for i, arg := range args {
		uniform = append(uniform, e.shape(arg).Uniform())
		value := e.base(arg)
		if !uniform[i] {
			value = e.vector(arg)
		}
		if arg.Type == ir.I1 {
			value = e.Resize(value, typeLike(value, e.scalarType(ir.I8)))
		}
		e.Store(e.argumentPointer(i), value)
	}
	return uniform
}

func (e *emitter) notify(v *ir.Value) {
	test := func() {
		lanes := e.enabled(v.Args[0])
		e.unless(e.Not(e.any(lanes)), func() {
			e.callHost(site{kind: notifyLanes, value: v, uniform: e.passArguments(v.Args[1:])}, e.vectorIndex, e.maskBits(lanes))
		})
	}
	if quiet, decided := e.surely(v.Args[0], false); decided {
		e.unless(quiet, test)
	} else {
		test()
	}
}

func (e *emitter) find(v *ir.Value) {
	e.Store(e.argumentPointer(0), e.vector(v.Args[0]))
	e.callHost(site{kind: findObjects, value: v, uniform: []bool{false}}, e.vectorIndex, e.maskBits(e.mask))
	e.define(v, e.Resize(e.Load(e.vectorType(ir.I64), e.argumentPointer(0)), e.vectorType(ir.Obj)))
}

// mayContinue tests that nobody has asked for a stop.
func (e *emitter) mayContinue() llvm.Value {
	requested := e.LoadVolatile(e.scalarType(ir.I32), e.framePointer(unsafe.Offsetof(frame{}.stop)))
	return e.Compare(llvm.TestEQ, requested, e.constant(ir.I32, 0))
}

func (e *emitter) stopUnless(condition llvm.Value, s site, vector llvm.Value, word func() llvm.Value) {
	proceed, stop := e.newBlock(), e.newBlock()
	e.BranchLikely(condition, proceed, stop)
	e.MoveTo(stop)
	e.callHost(s, vector, word())
	e.Return(e.i64(0))
	e.MoveTo(proceed)
}
