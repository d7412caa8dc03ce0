package race

import (
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// An asynchronous copy is carried out when it is called, but it counts as in flight until its event is waited for. So
// its stamps hold the copy's number in place of a time, and each work-item keeps a mask of the numbers that are in
// flight. Copies that share an event share a number.

// These placeholders mark the start of a copy, and the wait for one event. The host never receives them.
var (
	copyStartTopic = ir.NewTopic[builtins.WaitArgs]("copy-started")
	copyWaitTopic  = ir.NewTopic[builtins.WaitArgs]("copy-awaited")
)

func isCopyEvent(v *ir.Value) bool { return copyStartTopic.Matches(v) || copyWaitTopic.Matches(v) }

// markCopyEvents emits the placeholder for a notice of the built-in functions, which another check may remove.
func markCopyEvents(b *ir.Builder, v *ir.Value) {
	switch {
	case builtins.CopyTopic.Matches(v):
		copyStartTopic.Emit(b, b.Func.Bool(true), builtins.CopyTopic.Operand(v, "ReturnedEvent"))
	case builtins.WaitTopic.Matches(v):
		copyWaitTopic.Emit(b, b.Func.Bool(true), builtins.WaitTopic.Operand(v, "Event"))
	}
}

// copiesTracked is the width of the mask. A copy counts as complete once so many later ones have started.
const copiesTracked = 64

// A copyTracker emits the code that follows a work-item's copies. Programs pass an event to a new copy even after they
// have waited for it, so a table in local memory has the number that each event stands for at present.
type copyTracker struct {
	*emitter
	newest   *ir.Variable // the highest number so far
	current  *ir.Variable // the number of the copy that was started last
	inFlight *ir.Variable // the mask
}

func (e *emitter) newCopyTracker() *copyTracker {
	variable := func() *ir.Variable { return &ir.Variable{Type: ir.I64} }
	return &copyTracker{emitter: e, newest: variable(), current: variable(), inFlight: variable()}
}

// bit returns the bit of the mask for a number. A shift takes its count modulo the width.
func (t *copyTracker) bit(number *ir.Value) *ir.Value {
	return t.Op(ir.Shl, t.Const(ir.I64, 1), number)
}

// isInFlight tests whether the work-item has yet to wait for a copy. Another wavefront may have started it first.
func (t *copyTracker) isInFlight(number *ir.Value) *ir.Value {
	newest := t.get(t.newest)
	isRecent := t.OpConst(ir.ULt, t.Op(ir.Sub, newest, number), copiesTracked)
	return t.any(t.Op(ir.ULt, newest, number), t.All(isRecent, t.NonZero(t.Op(ir.And, t.get(t.inFlight), t.bit(number)))))
}

// entry returns the object and the offset of an event's entry in the table.
func (t *copyTracker) entry(event *ir.Value) (table, offset *ir.Value) {
	offset = t.OpConst(ir.Mul, t.OpConst(ir.And, event, copiesTracked-1), stampSize)
	return t.Func.Object(t.plan.records.copyEvents), offset
}

func (t *copyTracker) numberOf(event *ir.Value) *ir.Value {
	table, offset := t.entry(event)
	return t.EmitInt(ir.Read, ir.I64, ir.Hidden, table, offset, t.Func.Bool(true))
}

func (t *copyTracker) start(event *ir.Value) {
	shared := t.numberOf(event)
	next := t.OpConst(ir.Add, t.get(t.newest), 1)
	number := t.Select(t.isInFlight(shared), shared, next)
	table, offset := t.entry(event)
	t.EmitInt(ir.Write, ir.Void, ir.Hidden, table, offset, t.Func.Bool(true), number)
	t.set(t.current, number)
	t.set(t.newest, t.Op(ir.UMax, t.get(t.newest), number))
	t.set(t.inFlight, t.Op(ir.Or, t.get(t.inFlight), t.bit(number)))
}

// await completes the copies of an event. It returns their number, and whether they were in flight.
func (t *copyTracker) await(event *ir.Value) (number, wasInFlight *ir.Value) {
	number = t.numberOf(event)
	wasInFlight = t.isInFlight(number)
	t.setIf(wasInFlight, t.inFlight, t.Op(ir.And, t.get(t.inFlight), t.Not(t.bit(number))))
	return number, wasInFlight
}
