// Package jit runs kernels as machine code, with one work-item in each lane of the processor's vectors.
//
// [Compile] takes a kernel through these steps, whose passes are listed in passes.go:
//
//   - Prepare: the kernel is specialised on the size of its groups, and optimised (prepare.go).
//   - Choose a layout: how many lanes a vector has, and which work-items share it (width.go, columns.go).
//   - Plan: package simd cuts the kernel at its barriers, and finds out how branches and values differ between
//     lanes. This package adds where local and private objects are stored (scratch.go), and by which method each
//     access reaches memory (methods.go). A plan is data, which can be printed and tested without LLVM (plan.go).
//   - Emit: the emitter writes LLVM IR that follows the plan (emit.go and emit_*.go). It uses a builder, which
//     knows vectors and masks but nothing of the kernel (builder*.go).
//   - Generate machine code with LLVM, or find it in the cache (machine.go).
//
// A runner then calls the code for ranges of groups (runner.go). The code calls back into Go to deliver notices,
// to find the object at an address, and when a group's work-items reach different barriers (serve.go).
// The groups of a kernel that waits take turns instead, and each has a runner of its own (turns.go).
package jit
