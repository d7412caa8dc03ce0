// Package ir is clinic's intermediate representation: a small language in static single assignment (SSA) form that
// describes what one work-item does. This comment and those on the operations, in op.go, are its specification.
// [Verify] checks its rules, and [Parse] describes its text form.
//
// # Values
//
// A [Function] is a graph of blocks, and a [Block] is a list of values. A [Value] is both an instruction and its
// result. It has an operation, a type and arguments, and for some operations a number, Int, or some other
// attribute, Aux.
//
// Every value is a scalar, so front ends split vectors and structs into their components. An integer type is
// neither signed nor unsigned; the operations say how they read it. A half is held as its 16 bits in an I16.
//
// Every operation has a defined result for all arguments. There is no poison and no undefined behaviour, so all
// engines compute the same bits, apart from the payload and the sign of a NaN.
//
// # Memory
//
// All memory belongs to some [Object]: a buffer, a variable, the bytes of an argument, or a shadow, in which a
// check keeps facts about one of those. A function refers to memory in one of two forms, and never mixes them.
//
// Front ends produce the pointer form, which has calls and values of type [Ptr]. Each access that the source makes
// is announced by one [Access], and the loads or stores of its components follow. A read of the int at byte offset
// i of a buffer named "in" looks like this:
//
//	start:ptr = addr[@in]
//	element:ptr = ptradd start, i
//	p:ptr = access[read global size 4 align 4] element
//	x:i32 = load p
//
// Inlining and pointer resolution turn a kernel into the object form, which the checks and the engines take. There
// each pointer has become two values: the object that it was derived from, and an offset into that. Each [Read],
// [Write] and [Update] has a condition that keeps it inside its object. If inside tests that four bytes fit at
// offset i, the same read becomes:
//
//	touch[read global size 4 align 4] @in, i, inside
//	x:i32 = read @in, i, inside
//
// # Lockstep
//
// The work-items of a group run in a defined order, as on a GPU, so even a race between them has one defined
// result. They are numbered by their linear local ids. In that order they form wavefronts of the device's size, and
// a work-item's place in its wavefront is its lane.
//
// All lanes of a wavefront that execute an instruction finish it before any starts the next. Where several lanes
// write to one place at once, the highest lane wins. When a branch sends lanes different ways, the blocks run in
// the order of the [CFG], and the lanes go on together from the first block that they have in common. Each
// wavefront runs up to the next barrier, or until it pauses at a [Yield], before the next wavefront starts.
//
// An engine may run work-items in another order only where no result can show the difference; see [InOrder] and
// [InLockstep].
package ir
