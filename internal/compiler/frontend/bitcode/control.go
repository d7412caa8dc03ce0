package bitcode

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// reversePostorder returns the blocks that control can reach, each after those that dominate it. A block that follows a
// sanitizer's check is left out, as translateBlock appends it to the block that makes the check.
func (t *translator) reversePostorder(entry llvm.Block) []llvm.Block {
	var order []llvm.Block
	seen := map[llvm.Block]bool{}
	var visit func(llvm.Block)
	visit = func(block llvm.Block) {
		if seen[block] {
			return
		}
		seen[block] = true
		last := block
		for t.isSanitizerCheck(last.Last()) {
			last = last.Last().Successors()[0]
		}
		for _, successor := range slices.Backward(successors(last.Last())) {
			visit(successor)
		}
		order = append(order, block)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}

// openBlock creates the IR block for an LLVM block, with its phis. Their arguments are added later, by branch.
func (t *translator) openBlock(source llvm.Block) {
	t.b.Block = t.b.Func.NewBlock()
	t.blocks[source] = t.b.Block
	for phi := source.First(); phi.Operation() == llvm.OpPhi; phi = phi.Next() {
		for _, c := range t.shape(phi.Type()) {
			t.values[phi] = append(t.values[phi], t.b.Phi(c.typ))
		}
	}
}

// translateBlock translates the instructions of a block, and goes on through any sanitizer's check that ends it.
func (t *translator) translateBlock(block llvm.Block) {
	t.b.Block = t.blocks[block]
	t.folded = nil
	for v := block.First(); !v.IsNil(); {
		t.moveTo(v)
		switch operation := v.Operation(); {
		case operation == llvm.OpPhi:
			for _, phi := range t.values[v] {
				phi.Pos = t.b.Pos
			}
		case t.isSanitizerCheck(v):
			t.recoverFolded(v)
			block = v.Successors()[0]
			v = block.First()
			continue
		case v == block.Last():
			t.terminate(block)
		case !t.servesSanitizer(v):
			t.values[v] = t.instruction(v)
		}
		v = v.Next()
	}
}

// terminate translates a block's terminator. An unreachable becomes a return of zeros.
func (t *translator) terminate(block llvm.Block) {
	v := block.Last()
	switch v.Operation() {
	case llvm.OpRet, llvm.OpUnreachable:
		results := t.zeros(t.b.Func.Results)
		if v.OperandCount() > 0 {
			results = slices.Clone(t.operand(v.Operand(0)))
		}
		t.endAllLives()
		t.b.Emit(ir.Return, ir.Void, results...)
	case llvm.OpBr, llvm.OpSwitch:
		t.branch(block)
	default:
		t.refuseInstruction(v)
	}
}

// An exit is an edge out of a block.
type exit struct {
	target    *ir.Block
	condition *ir.Value // nil for the edge that is taken if no other is
	incoming  scalars   // the arguments for the target's phis
}

// branch translates a br or a switch into a chain of two-way branches, one for each distinct target but the last.
func (t *translator) branch(block llvm.Block) {
	exits := t.exits(block)
	last := exits[len(exits)-1]
	if len(exits) == 1 {
		t.b.Jump(last.target)
	}
	for i, edge := range exits[:len(exits)-1] {
		otherwise := last.target
		if i < len(exits)-2 {
			otherwise = t.b.Func.NewBlock()
		}
		t.b.Branch(edge.condition, edge.target, otherwise)
		t.b.Block = otherwise
	}
	for _, edge := range exits {
		for i, phi := range edge.target.Phis() {
			phi.Args = append(phi.Args, edge.incoming[i])
		}
	}
}

// exits returns one exit for each target of a block, the unconditional one last.
func (t *translator) exits(block llvm.Block) []exit {
	v := block.Last()
	targets := successors(v)
	fallback := targets[0]
	if v.Operation() == llvm.OpBr {
		fallback = targets[len(targets)-1]
	}
	var exits []exit
	for i, target := range targets {
		if target == fallback {
			continue
		}
		condition := t.scalar(v.Operand(0))
		if v.Operation() == llvm.OpSwitch {
			condition = t.b.Op(ir.Eq, condition, t.scalar(v.Operand(2*i)))
		}
		if same := slices.IndexFunc(exits, func(e exit) bool { return e.target == t.blocks[target] }); same >= 0 {
			exits[same].condition = t.b.Op(ir.Or, exits[same].condition, condition)
		} else {
			exits = append(exits, exit{t.blocks[target], condition, t.incoming(block, target)})
		}
	}
	return append(exits, exit{t.blocks[fallback], nil, t.incoming(block, fallback)})
}

// incoming returns the arguments that the phis of one block take from another.
func (t *translator) incoming(from, to llvm.Block) scalars {
	var values scalars
	for phi := to.First(); phi.Operation() == llvm.OpPhi; phi = phi.Next() {
		values = append(values, t.operand(phi.IncomingFrom(from))...)
	}
	return values
}
