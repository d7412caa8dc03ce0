package jit

import (
	"encoding/binary"
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A site is a place where generated code calls its runner.
type site struct {
	kind    siteKind
	value   *ir.Value
	columns []column
	region  int
}

// A column is one argument of a call in the scratch memory, for all lanes. The zero column has zeros.
type column struct {
	start, stride int
	mask          uint64
}

// at may load a whole word, as the scratch memory has one for each lane.
func (c *column) at(scratch []byte, lane int) uint64 {
	return binary.LittleEndian.Uint64(scratch[c.start+lane*c.stride:]) & c.mask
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

func (e *emitter) newColumn(index int, t ir.Type) column {
	size := max(t, ir.I8).Size()
	return column{int(e.result.scratch.arguments) + 8*index*e.lanes, int(size), 1<<(8*size) - 1}
}

func (e *emitter) columnPointer(c column) llvm.Value {
	return e.advance(e.scratch, e.i64(uint64(c.start)))
}

// passArguments stores values for the host, each lane in its own type's size, and an I1 in a byte.
func (e *emitter) passArguments(args []*ir.Value) (columns []column) {
	for i, arg := range args {
		c, value := e.newColumn(i, arg.Type), e.base(arg)
		if e.shape(arg).Uniform() {
			c.stride = 0
		} else {
			value = e.vector(arg)
		}
		if arg.Type == ir.I1 {
			value = e.Resize(value, typeLike(value, e.scalarType(ir.I8)))
		}
		e.Store(e.columnPointer(c), value)
		columns = append(columns, c)
	}
	return columns
}

func (e *emitter) notify(v *ir.Value) {
	test := func() {
		lanes := e.enabled(v.Args[0])
		e.unless(e.Not(e.any(lanes)), func() {
			e.callHost(site{kind: notifyLanes, value: v, columns: e.passArguments(v.Args[1:])}, e.vectorIndex, e.maskBits(lanes))
		})
	}
	if quiet, decided := e.surely(v.Args[0], false); decided {
		e.unless(quiet, test)
	} else {
		test()
	}
}

func (e *emitter) find(v *ir.Value) {
	addresses := e.newColumn(0, ir.I64)
	e.Store(e.columnPointer(addresses), e.vector(v.Args[0]))
	e.callHost(site{kind: findObjects, value: v, columns: []column{addresses}}, e.vectorIndex, e.maskBits(e.mask))
	e.define(v, e.Resize(e.Load(e.vectorType(ir.I64), e.columnPointer(addresses)), e.vectorType(ir.Obj)))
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
