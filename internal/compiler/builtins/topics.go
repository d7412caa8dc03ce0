package builtins

// The topics of the notices that built-in functions give.
const (
	// CopyTopic announces an asynchronous copy. Its arguments are six I64: the addresses of the destination
	// and the source, the number of elements, the stride, the event passed in, and the event returned.
	CopyTopic = "async-copy"
	// WaitTopic announces one of the events of a wait_group_events. Its argument is that event.
	WaitTopic = "async-wait"
	// ImageTopic announces an access outside an image. Its arguments are the address of the pixels,
	// then the coordinates, then as many sizes; all but the first are I32. Its Extent has the Mode.
	ImageTopic = "image"
	// ImageFormatTopic announces that the function in its Text is not for the type of an image's channels.
	// Its argument is the address of the pixels.
	ImageFormatTopic = "image-format"
	// SubGroupTopic announces that only some of a sub-group call the function in its Text.
	// Its arguments are their ballot, and the size of the sub-group.
	SubGroupTopic = "sub-group"
	// PrintfTopic announces output; see [Format].
	PrintfTopic = "printf"
)
