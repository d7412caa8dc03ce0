package bitcode

import "clinic/internal/compiler/llvm"

// Every way out of a scope with variables leads through one block that ends their lives. Clang
// stores a number for where to go next in a slot, and that block switches on it. Following
// the number at once gives back the source's own control flow, without joins that it has not.
const cleanupSlot = "cleanup.dest.slot"

// maxScopeDepth is Clang's limit on nested braces.
const maxScopeDepth = 256

// successors returns where control goes after a terminator, beyond any such blocks.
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
		targets, terminator = []llvm.Block{next}, next.Last()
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

func chosenDestination(terminator llvm.Value) (llvm.Value, bool) {
	v := beforeCleanup(terminator)
	if v.IsNil() || v.Operation() != llvm.OpStore || v.Operand(1).Name() != cleanupSlot {
		return llvm.Value{}, false
	}
	return v.Operand(0), v.Operand(0).Kind() == llvm.IntegerValue
}

// follow returns where a terminator goes when the slot holds the destination, if that decides it.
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
