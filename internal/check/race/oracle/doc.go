// Package oracle tests the race check against a second implementation of docs/memory-model.md. It has only tests.
//
// The oracle is slow and plain. It keeps every access with a vector clock (Fidge; Mattern, 1988), and compares all
// pairs. It shares no code with the check, and sees only what a user sees: a kernel's buffers and its findings.
//
// A test takes these steps:
//
//  1. The generator makes a kernel as a tree of statements. The kernel has a few experiments, each with objects of its
//     own. An experiment starts out correctly synchronised, and may then get one mistake.
//  2. The kernel is printed as OpenCL C, and runs on each engine. It logs the value that each atomic operation reads.
//     No value is written twice to an atomic object, so a value names its writer.
//  3. The replay follows each work-item through the tree with the logged values, and merges their events into a trace
//     in which every read comes after its write. So the oracle judges the run's own schedule, on any number of threads.
//  4. The oracle gives each object a verdict, which the findings must match. If they do not, the kernel is shrunk.
package oracle
