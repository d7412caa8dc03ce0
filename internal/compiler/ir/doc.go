// Package ir is clinic's intermediate representation: a small SSA form of what one work-item does.
// This comment and those on the operations are its specification.
//
// # Values
//
// Every value is a scalar; front ends split vectors and structs into components. An integer
// has no sign of its own, and a half is its 16 bits. Every operation is total: there is no
// poison and no undefined behaviour, so all engines compute the same bits, apart from the
// payload and sign of a NaN.
//
// # Memory
//
// All memory belongs to an [Object]: a buffer, a variable, the bytes of an argument, or the shadow
// that a check keeps of one of those. A function refers to memory in one of two forms.
//
// Front ends produce the pointer form, which has values of type [Ptr] and calls. Each access that the
// source makes is one [Access], followed by the loads and stores of its components.
//
// Inlining and pointer resolution turn a kernel into the object form, which checks and engines take.
// There a pointer has become two values, the object that it was derived from and an offset, and each
// [Read], [Write] and [Update] has a condition that keeps it inside that object.
//
// # Lockstep
//
// A group's work-items form wavefronts of the device's size, in the order of their numbers. All lanes of a
// wavefront that execute an instruction finish it before any starts the next. Where lanes write to one place
// at once, the highest lane wins. Lanes that a branch has parted run in the order of the [CFG], and go on together
// from the first block that they have in common. Each wavefront runs up to the next barrier before the next one does.
//
// An engine may run work-items in another way only where no result can tell; see [InOrder] and [InLockstep].
package ir
