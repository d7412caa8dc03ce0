// Package debug is the debugger's service. It lives in the debugged process, runs that process's launches, and answers
// the requests of a front end (see package api). [Service] says which goroutines take part.
//
// # Going forwards
//
// The debugger treats a launch as a sequence of work-groups, in the order of their numbers. The groups in which nothing
// can stop run at full speed, many at a time, in batches (batch.go). A group that may stop runs alone in the
// interpreter, which can pause after any instruction (group.go, step.go).
//
// Often it is known only after a group has run that it should have stopped. Take a breakpoint with the condition
// "sum < 0". The condition is compiled into the kernel as a probe (probe.go), which notes the groups in which it holds.
// If a batch of the groups 0 to 999 notes group 700, the debugger has gone too far. It goes back to the start of group
// 700, and interprets that group up to the breakpoint. For a test such as "hits == 1000000", the probe counts the hits
// of each group, so that only the group with the millionth is interpreted (probe_results.go).
//
// # Going backwards
//
// Nothing is ever executed in reverse. To go back, the debugger restores earlier memory and runs forwards again, but
// not as far (seek.go). A point in a launch is a moment: the number of a group, and the count of the instructions that
// this group has executed, which is called its clock.
//
//   - To go back within the current group, the debugger undoes the group's writes and interprets it again from its
//     start, up to the wanted clock.
//   - To go to an earlier group, or if the current one cannot be undone, it restores the memory that was saved when the
//     launch began. It then runs the groups before the wanted one again.
//
// This works only if the second run does the same as the first, and two things could make it differ. One is the user,
// who steps work-items out of their usual order and assigns to variables. Both are recorded in the group's history
// (history.go), and a group that has a history is always interpreted according to it. The other is the order of atomic
// operations on several threads, so a kernel that uses their results runs on one thread once it has something to stop
// at.
//
// A reverse step or a reverse continue (reverse.go) thus runs twice: once up to the present, to find the last moment
// at which it could stop, and once more up to that moment.
//
// # Variables
//
// A kernel that is loaded for debugging has marks (see ir.Marker), which tell of its statements, declarations and
// assignments. A lifted variable is one that the compiler has taken out of memory and turned into SSA values. The
// debugger follows the marks to keep its own copy of each such variable for each work-item (symbols.go, item.go).
//
// Expressions get their macros from Clang (macros.go), and their built-in functions from small kernels (builtins.go).
package debug
