// Package trace runs a launch and tells of each store that it makes to global or local memory.
//
// It adds a notice after each store in a copy of the kernel, and runs that with no checks. So both engines can make a
// trace, and kernels that are not traced pay nothing.
package trace

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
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
	OutOfBounds  bool // it lies outside the object, and so changed nothing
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

// Run runs a launch on one thread, and calls visit for each store in the order in which they happen.
func Run(k *kernel.Kernel, launch *kernel.Launch, visit func(Store)) (err error) {
	defer fault.Recover(&err)
	build, err := k.BuildFrom(withStoreNotices(k.Function()), pipeline.Recipe{Shared: true})
	if err != nil {
		return err
	}
	defer build.Release()
	bound := build.Bind(launch)
	defer bound.Close()
	listener := func(notify *ir.Value, item engine.Item, args []uint64) bool {
		if store, isStore := decode(bound, notify, item, args); isStore {
			visit(store)
		}
		return true // what the kernel prints is of no interest
	}
	bound.Listen = func() kernel.Listener { return listener }
	_, err = bound.Run(build, 0, launch.Grid.GroupCount(), 1)
	return err
}

// withStoreNotices returns a copy of a kernel that has a notice after each store, and counts its barriers.
func withStoreNotices(original *ir.Function) *ir.Function {
	f := original.Clone()
	ssa := ir.SSA{Func: f}
	barriers := &ir.Variable{Type: ir.I64}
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
		if v.Op == ir.Touch { // of a 3-vector, whose fourth lane is padding
			offset = b.OpConst(ir.Add, offset, 3*notice.Extent.Size)
		} else {
			value = v.Args[3]
		}
		left := value
		b.Append(v)
		if v.Op == ir.Update {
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
		isVectorOfThree := 4*e.Size == 3*e.Align
		return paddingTopic.WithExtent(ir.Extent{Size: e.Size / 3}), e.Mode == ir.Writes && isVectorOfThree
	case ir.Write:
		topic := storeTopic
		if v.Int&ir.MaybePadding != 0 {
			topic = paddingTopic
		}
		return topic.WithExtent(ir.Extent{Size: v.AccessType().Size()}), true
	case ir.Update:
		notice = storeTopic.WithExtent(ir.Extent{Size: v.Type.Size(), Mode: ir.Atomically})
		return notice, v.Aux.(ir.Atomicity).Kind != ir.AtomicLoad
	}
	return notice, false
}

// decode returns the store that a notice tells of, if it is one that the user's code made to global or local memory.
func decode(bound *kernel.Bound, notify *ir.Value, item engine.Item, words []uint64) (_ Store, isStore bool) {
	notice := notify.Notice()
	padding := notice.Topic == paddingTopic.Topic
	if notice.Topic != storeTopic.Topic && !padding {
		return Store{}, false
	}
	args := storeTopic.Args(words)
	object := bound.Table.Object(uint32(args.Object))
	return Store{
		Pos: notify.Pos, Item: item, Object: object, Offset: args.Offset, Size: notice.Extent.Size,
		Value: args.Value, Left: args.Left, Interval: args.Interval,
		Atomic: notice.Extent.Mode == ir.Atomically, OutOfBounds: args.Inside == 0, Padding: padding,
	}, object.Space != ir.Private && !object.Internal
}
