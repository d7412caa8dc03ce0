package kernel

import (
	"cmp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A Store is one scalar that a work-item wrote to global or local memory.
type Store struct {
	Pos          *ir.Pos
	Item         engine.Item
	Object       *ir.Object
	Offset, Size uint64
	Value        uint64 // for an atomic operation, its operand
	Left         uint64 // what memory holds afterwards
	Interval     uint64 // the number of barriers that the work-item has passed
	Atomic       bool
	Stray        bool // it lies outside the object, and so changed nothing
	// Padding marks bytes that a compiler may fill with anything: those between the members of a struct that
	// is copied, and the fourth lane of a 3-vector, which clinic leaves alone.
	Padding bool
}

// The topics of a trace's notices: one for values that the kernel stores, and one for padding.
var (
	storeTopic   = ir.NewTopic[storeArgs]("store")
	paddingTopic = ir.NewTopic[storeArgs]("padding")
)

// storeArgs are the arguments of both. Most have the meaning of Store's fields.
type storeArgs struct {
	Object                        ir.ObjectArg
	Offset, Value, Left, Interval uint64
	Inside                        uint64 // 1 if the store lies inside the object
}

// Trace runs a launch on one thread, with no checks, and tells of each store in the order in which they happen.
func (k *Kernel) Trace(launch *Launch, hear func(Store)) (err error) {
	defer fault.Recover(&err)
	own := k.source()
	traced := &source{f: withStoreNotices(own.f), writes: own.writes}
	twin := &Kernel{Signature: k.Signature, program: k.program, builds: map[recipe]*build{}, source: func() *source { return traced }}
	b, err := twin.build(recipe{shared: true})
	if err != nil {
		return err
	}
	defer b.release()
	t := &tracer{table: &table{}, hear: hear}
	t.bind(b, launch)
	defer t.release(own.writes)
	bound := &engine.Launch{Grid: launch.Grid, Objects: t.bindings, Stop: cmp.Or(launch.Stop, new(engine.Stop))}
	assigned, err := b.assign(bound, 0)
	if err != nil {
		return err
	}
	t.bindShadows(assigned.used)
	runner, err := assigned.Start(bound, t)
	if err != nil {
		return err
	}
	defer runner.Close()
	runner.Run(0, launch.Grid.GroupCount())
	return nil
}

func withStoreNotices(original *ir.Function) *ir.Function {
	f := original.Clone()
	ssa, barriers := ir.SSA{Func: f}, &ir.Variable{Type: ir.I64}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Barrier {
			ssa.Set(barriers, b.Block, b.OpConst(ir.Add, ssa.Get(barriers, b.Block), 1))
		}
		notice, stores := storeNotice(v)
		if !stores || v.Args[0].Op == ir.Info {
			return v
		}
		if o := f.StaticObject(v.Args[0]); o != nil && o.Space == ir.Private {
			return v
		}
		offset, value := v.Args[1], b.Const(ir.I64, 0)
		if v.Op == ir.Touch {
			offset = b.OpConst(ir.Add, offset, 3*notice.Extent.Size)
		} else {
			value = v.Args[3]
		}
		left := value
		if b.Append(v); v.Op == ir.Update {
			left = b.EmitInt(ir.Read, v.Type, ir.Volatile, v.Args[0], offset, v.Args[2])
		}
		notice.Emit(b, f.Bool(true), v.Args[0], offset, value, left, ssa.Get(barriers, b.Block), v.Args[2])
		return v
	})
	ssa.Finish()
	return f
}

// storeNotice returns the notice for a value, if a trace tells of it.
func storeNotice(v *ir.Value) (notice ir.Notice, stores bool) {
	switch v.Op {
	case ir.Touch:
		e := v.Aux.(ir.Extent)
		return paddingTopic.WithExtent(ir.Extent{Size: e.Size / 3}), e.Mode == ir.Writes && 4*e.Size == 3*e.Align
	case ir.Write:
		topic := storeTopic
		if v.Int == ir.MaybePadding {
			topic = paddingTopic
		}
		return topic.WithExtent(ir.Extent{Size: v.AccessType().Size()}), true
	case ir.Update:
		notice = storeTopic.WithExtent(ir.Extent{Size: v.Type.Size(), Mode: ir.Atomically})
		return notice, v.Aux.(ir.Atomicity).Kind != ir.AtomicLoad
	}
	return notice, false
}

// A tracer is the engine.Host of a trace.
type tracer struct {
	*table
	hear func(Store)
}

func (t *tracer) Notify(notify *ir.Value, item engine.Item, words []uint64) {
	notice := notify.Notice()
	padding := notice.Topic == paddingTopic.Topic
	if notice.Topic != storeTopic.Topic && !padding {
		return
	}
	args := storeTopic.Args(words)
	object := foundObject
	if int(args.Object) < len(t.f.Objects) {
		object = t.f.Objects[args.Object]
	}
	if object.Space != ir.Private && !object.Internal {
		t.hear(Store{
			Pos: notify.Pos, Item: item, Object: object, Offset: args.Offset, Size: notice.Extent.Size,
			Value: args.Value, Left: args.Left, Interval: args.Interval,
			Atomic: notice.Extent.Mode == ir.Atomically, Stray: args.Inside == 0, Padding: padding,
		})
	}
}

func (t *tracer) Find(address uint64) uint32   { return t.find(address) }
func (t *tracer) Diverged(uint64, []*ir.Value) {}
func (t *tracer) Stopped(engine.Item, *ir.Pos) {}
