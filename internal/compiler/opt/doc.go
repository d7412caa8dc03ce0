// Package opt holds the passes that rewrite a function of the IR and keep what it computes.
//
// These take a kernel from the front ends' pointer form to the object form that checks and engines take:
//
//   - [Mark] adds what a debugger needs, if the kernel is to be stepped through.
//   - [Inline] replaces each call by the body of its callee, and [InlineLibrary] does so for built-in functions.
//   - [Lift] turns private variables into SSA values.
//   - [Resolve] splits each pointer into an object and an offset, and confines each access to its object.
//
// These are optimisations. They may remove what a check would report, so they run after the checks:
//
//   - [Simplify] folds constants, merges equal computations, straightens branches and removes dead code.
//   - [HoistReads] and [HoistInvariants] move out of a loop what all its rounds compute alike.
//   - [ReuseReads] and [Reuse] remove reads whose values are at hand.
//
// [MakeReducible] and [SimplifyLoops] give loops the shape that later passes need.
package opt
