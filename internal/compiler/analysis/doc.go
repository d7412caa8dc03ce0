// Package analysis answers questions about a function of the IR, and changes nothing. The checks, the prover, the
// optimiser, the JIT and the model of a GPU all ask them here.
//
//   - Known bits: [Constant], [TrailingZeros] and [UpperBound] say what the last few operations show of a value.
//   - Dependence: [Dependents] finds what depends on a value, and a [Slicer] finds what a value depends on.
//   - Loops: a [Loop] says which values are invariant, by which step the others move, and how many rounds it makes.
//     An [Induction] says how a round changes a counter.
//   - Memory: [Conflict] says whether two accesses must keep their order.
//   - Waiting: [FindWaiting] finds the loops in which a work-item may wait for another.
package analysis
