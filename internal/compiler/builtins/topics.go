package builtins

import "clinic/internal/compiler/ir"

// The topics of the notices that built-in functions give.
var (
	// CopyTopic announces an asynchronous copy.
	CopyTopic = ir.NewTopic[CopyArgs]("async-copy")
	// WaitTopic announces one of the events of a wait_group_events.
	WaitTopic = ir.NewTopic[WaitArgs]("async-wait")
	// ImageTopic announces an access outside an image. The further arguments are the coordinates
	// and then as many sizes, all I32. Its Extent has the Mode.
	ImageTopic = ir.NewVariadicTopic[ImageArgs]("outside-image")
	// ImageFormatTopic announces that the function in its Text is not for the type of an image's channels.
	ImageFormatTopic = ir.NewTopic[ImageArgs]("unsuited-image")
	// SubGroupTopic announces that only some of a sub-group call the function in its Text.
	SubGroupTopic = ir.NewTopic[SubGroupArgs]("sub-group")
	// SubGroupArgumentTopic announces that a work-item gives the function in its Text another argument than the first
	// of its sub-group does.
	SubGroupArgumentTopic = ir.NewTopic[SubGroupArgumentArgs]("sub-group-argument")
	// GroupArgumentTopic is never given, as its condition is false. It shows a check an argument that must be the same
	// in all work-items at the next barrier.
	GroupArgumentTopic = ir.NewTopic[GroupArgumentArgs]("group-argument")
	// UndefinedTopic announces that the function in its Text has no defined result for the arguments, which are those
	// that are to blame. Its Detail is a *[Precondition].
	UndefinedTopic = ir.NewVariadicTopic[struct{}]("undefined")
	// NotFiniteTopic announces that the function in its Text is asked about a NaN or an infinity. That matters only
	// under build options which promise that there are none.
	NotFiniteTopic = ir.NewTopic[struct{ Value uint64 }]("not-finite")
	// PrintfTopic announces output. Its Text has the format, and the arguments are printf's; see [Format].
	PrintfTopic = ir.NewVariadicTopic[struct{}]("printf")
)

// CopyArgs are the arguments of a [CopyTopic].
type CopyArgs struct {
	Destination, Source uint64 // addresses
	Count, Stride       uint64 // in elements
	PassedEvent         uint64
	ReturnedEvent       uint64
}

// WaitArgs are the arguments of a [WaitTopic].
type WaitArgs struct{ Event uint64 }

// ImageArgs name an image by the address of its pixels.
type ImageArgs struct{ Pixels uint64 }

// SubGroupArgs are the arguments of a [SubGroupTopic].
type SubGroupArgs struct {
	Callers uint64 // a bit for each lane that makes the call
	Size    uint64 // of the sub-group
}

// A GroupArgument names an argument that must be the same in all work-items of a group or a sub-group.
type GroupArgument uint64

// The arguments.
const (
	FlagsArgument GroupArgument = iota
	ScopeArgument
	SourceArgument   // the id of the work-item whose value is broadcast
	DistanceArgument // of a rotation
	GroupArgumentCount
)

// GroupArgumentArgs are the arguments of a [GroupArgumentTopic].
type GroupArgumentArgs struct {
	Which uint64 // a constant GroupArgument
	Value uint64
}

// SubGroupArgumentArgs are the arguments of a [SubGroupArgumentTopic].
type SubGroupArgumentArgs struct {
	Which      uint64 // a GroupArgument
	Own, First uint64
}
