package bitcode

import "clinic/internal/compiler/llvm"

// When break, continue, goto or return leaves a scope that has variables, Clang routes it through one cleanup block,
// which ends the lives of those variables. Before the jump it stores a number for the real destination in a slot, and
// the cleanup block switches on that number:
//
//	store 2, %cleanup.dest.slot; br %cleanup
//	cleanup: lifetime.end ...; switch (load %cleanup.dest.slot) [2: %after_loop, ...]
//
// That joins paths which the source does not join. This file follows the stored number at translation time, and so
// recovers the control flow of the source.

// cleanupSlot is Clang's name for that slot.
const cleanupSlot = "cleanup.dest.slot"

// maxScopeDepth is Clang's limit on nested braces.
const maxScopeDepth = 256

// successors returns the blocks to which control goes after a terminator, skipping cleanup blocks.
func successors(terminator llvm.Value) []llvm.Block {
	targets := terminator.Successors()
	destination, known := chosenDestination(terminator)
	if !known {
		return targets
	}
	for range maxScopeDepth {
		next, ok := follow(terminator, destination)
		if !ok || next.First().Operation() == llvm.OpPhi {
			break
		}
		targets = []llvm.Block{next}
		terminator = next.Last()
		if intrinsicName(next.First()) != "lifetime.end" || !beforeCleanup(terminator).IsNil() {
			break
		}
	}
	return targets
}

// beforeCleanup returns the block's last instruction that is not part of leaving a scope, or nil.
func beforeCleanup(terminator llvm.Value) llvm.Value {
	v := terminator.Previous()
	for !v.IsNil() && (readsSlot(v) || intrinsicName(v) == "lifetime.end") {
		v = v.Previous()
	}
	return v
}

func readsSlot(v llvm.Value) bool {
	return v.Operation() == llvm.OpLoad && v.Operand(0).Name() == cleanupSlot
}

// chosenDestination returns the constant that a block stores in the slot before it ends, if it does so.
func chosenDestination(terminator llvm.Value) (llvm.Value, bool) {
	v := beforeCleanup(terminator)
	if v.IsNil() || v.Operation() != llvm.OpStore || v.Operand(1).Name() != cleanupSlot {
		return llvm.Value{}, false
	}
	return v.Operand(0), v.Operand(0).Kind() == llvm.IntegerValue
}

// follow returns where a terminator goes when the slot holds the given destination. It returns false if that depends on
// something else.
func follow(terminator, destination llvm.Value) (llvm.Block, bool) {
	targets := terminator.Successors()
	if terminator.Operation() == llvm.OpSwitch && readsSlot(terminator.Operand(0)) {
		for i := 1; i < len(targets); i++ {
			if terminator.Operand(2*i) == destination {
				return targets[i], true
			}
		}
	} else if len(targets) != 1 {
		return llvm.Block{}, false
	}
	return targets[0], true
}
