package code

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
)

const (
	// maxUnrolled is the most values that unrolling a loop in full may give.
	maxUnrolled = 2500
	// A loop whose count only the launch knows is unrolled by a factor, if its body is small.
	unrollFactor  = 4
	maxFactorBody = 100
)

// A loop is a reducible one with one way in, from a block that leads nowhere else, and one way back.
type loop struct {
	header, entry, latch *ir.Block
	blocks               []*ir.Block
	contains             map[*ir.Block]bool
	// exit is the only block that leaves an innermost loop, if it runs in every round. Otherwise it is nil.
	exit *ir.Block
}

func (l *loop) values(yield func(*ir.Value) bool) {
	(&ir.Function{Blocks: l.blocks}).Values(yield)
}

func (l *loop) size() int { return (&ir.Function{Blocks: l.blocks}).Size() }

func (l *loop) defines(v *ir.Value) bool { return l.contains[v.Block] }

func (l *loop) initial(phi *ir.Value) *ir.Value { return phi.Args[l.header.PredIndex(l.entry)] }

func (l *loop) next(phi *ir.Value) *ir.Value { return phi.Args[l.header.PredIndex(l.latch)] }

// findLoops gives f's reducible loops the form of a loop, and returns them, outer ones first.
func findLoops(f *ir.Function) (*ir.CFG, []*loop) {
	cfg := f.Sort()
	type ways struct{ in, back []*ir.Block }
	headers := make([]ways, len(cfg.Loops))
	for i, l := range cfg.Loops {
		for _, pred := range l.Header.Preds {
			if cfg.Contains(l, pred) {
				headers[i].back = append(headers[i].back, pred)
			} else {
				headers[i].in = append(headers[i].in, pred)
			}
		}
	}
	for i, l := range cfg.Loops {
		if !l.Irreducible {
			funnel(f, headers[i].in, l.Header)
			funnel(f, headers[i].back, l.Header)
		}
	}
	cfg = f.Sort()
	var loops []*loop
	for _, l := range cfg.Loops {
		if !l.Irreducible {
			loops = append(loops, newLoop(cfg, l))
		}
	}
	return cfg, loops
}

// funnel leads the edges from some blocks to a header through one new block.
func funnel(f *ir.Function, from []*ir.Block, header *ir.Block) {
	if len(from) == 1 && len(from[0].Succs) == 1 {
		return
	}
	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	merged := map[*ir.Value]*ir.Value{}
	for _, phi := range header.Phis() {
		merged[phi] = b.Phi(phi.Type)
	}
	for _, pred := range from {
		for _, phi := range header.Phis() {
			merged[phi].Args = append(merged[phi].Args, phi.Args[header.PredIndex(pred)])
		}
		header.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, header)] = b.Block
		b.Block.Preds = append(b.Block.Preds, pred)
	}
	b.Jump(header)
	for _, phi := range header.Phis() {
		if len(from) == 1 {
			merged[phi] = merged[phi].Args[0]
		}
		phi.Args = append(phi.Args, merged[phi])
	}
	if len(from) == 1 {
		b.Block.Values = b.Block.Values[len(b.Block.Phis()):]
	}
}

func newLoop(cfg *ir.CFG, found *ir.Loop) *loop {
	l := &loop{header: found.Header, entry: found.Header.Preds[0], latch: found.Header.Preds[1], blocks: found.Blocks, contains: map[*ir.Block]bool{}}
	if cfg.Contains(found, l.entry) {
		l.entry, l.latch = l.latch, l.entry
	}
	var exits []*ir.Block
	innermost := true
	for _, b := range l.blocks {
		l.contains[b], innermost = true, innermost && cfg.LoopOf(b) == found
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !cfg.Contains(found, succ) }) {
			exits = append(exits, b)
		}
	}
	if innermost && len(exits) == 1 && cfg.Dominates(exits[0], l.latch) {
		l.exit = exits[0]
	}
	return l
}

// unrollLoops unrolls in full the innermost loops whose counts are constant, and reports whether there were any.
func unrollLoops(f *ir.Function) (changed bool) {
	_, loops := findLoops(f)
	for _, l := range loops {
		if l.exit == nil {
			continue
		}
		if rounds, known := l.rounds(maxUnrolled / l.size()); known {
			for range rounds {
				l.peel(f)
			}
			l.exit.Terminator().Args[0], changed = f.Bool(l.contains[l.exit.Succs[1]]), true
		}
	}
	return changed
}

// rounds returns how often the loop goes back to its header, if constants decide that and it is within a limit.
func (l *loop) rounds(limit int) (rounds int, known bool) {
	round := constants{}
	for _, phi := range l.header.Phis() {
		round[phi] = constants{}.of(l.initial(phi))
	}
	for ; rounds <= limit; rounds++ {
		condition := round.of(l.exit.Terminator().Args[0])
		if condition == nil || !l.contains[l.exit.Succs[1-*condition]] {
			return rounds, condition != nil
		}
		next := constants{}
		for _, phi := range l.header.Phis() {
			next[phi] = round.of(l.next(phi))
		}
		round = next
	}
	return 0, false
}

// constants holds the bits of values, or nil for those that are not constant.
type constants map[*ir.Value]*uint64

func (c constants) of(v *ir.Value) *uint64 {
	if v.Op == ir.Const {
		return &v.Int
	}
	if bits, seen := c[v]; seen || !v.Op.IsArithmetic() {
		return bits
	}
	var args [3]uint64
	c[v] = nil
	for i, arg := range v.Args {
		bits := c.of(arg)
		if bits == nil {
			return nil
		}
		args[i] = *bits
	}
	c[v] = new(ir.Evaluator(v.Op, v.Type, v.Args[0].Type)(args[0], args[1], args[2]))
	return c[v]
}

// peel puts before the loop a copy of one round, which never leaves it.
func (l *loop) peel(f *ir.Function) {
	values, blocks := map[*ir.Value]*ir.Value{}, map[*ir.Block]*ir.Block{}
	copied := func(v *ir.Value) *ir.Value { return cmp.Or(values[v], v) }
	for _, phi := range l.header.Phis() {
		values[phi] = l.initial(phi)
	}
	for _, b := range l.blocks {
		blocks[b] = f.NewBlock()
	}
	for v := range l.values {
		if v.Op == ir.Phi && v.Block == l.header {
			continue
		}
		values[v] = (&ir.Builder{Func: f, Block: blocks[v.Block], Pos: v.Pos}).EmitInt(v.Op, v.Type, v.Int)
		values[v].Aux = v.Aux
		for _, arg := range v.Args {
			values[v].Args = append(values[v].Args, copied(arg))
		}
	}
	for _, b := range l.blocks {
		for _, succ := range b.Succs {
			if l.contains[succ] {
				blocks[b].Succs = append(blocks[b].Succs, blocks[succ])
			}
		}
		for _, pred := range b.Preds {
			blocks[b].Preds = append(blocks[b].Preds, blocks[pred])
		}
	}
	stay := blocks[l.exit].Terminator()
	stay.Op, stay.Args = ir.Jump, nil

	in := l.header.PredIndex(l.entry)
	for _, phi := range l.header.Phis() {
		phi.Args[in] = copied(l.next(phi))
	}
	l.entry.Succs, blocks[l.header].Preds = []*ir.Block{blocks[l.header]}, []*ir.Block{l.entry}
	l.entry = blocks[l.latch]
	l.entry.Succs, l.header.Preds[in] = []*ir.Block{l.header}, l.entry
}

// An induction is a value that moves by the same stride in each round of its loop.
type induction struct{ constantStride bool }

// inductions returns those of the loop's values that strength reduction turns into one addition.
func (l *loop) inductions() map[*ir.Value]induction {
	found := map[*ir.Value]induction{}
	for _, phi := range l.header.Phis() {
		if stride := l.stride(phi); stride != nil {
			found[phi] = induction{stride.Op == ir.Const}
		}
	}
	for v := range l.values {
		at := slices.IndexFunc(v.Args, l.defines)
		if at < 0 || slices.ContainsFunc(v.Args[at+1:], l.defines) {
			continue
		}
		moving, ok := found[v.Args[at]]
		switch {
		case !ok:
		case v.Op == ir.Add || v.Op == ir.Sub || v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc:
			found[v] = moving
		case v.Op == ir.Mul || v.Op == ir.Shl && at == 0:
			found[v] = induction{moving.constantStride && v.Args[1-at].Op == ir.Const}
		}
	}
	return found
}

// stride returns what each round adds to a phi, if that is always the same.
func (l *loop) stride(phi *ir.Value) *ir.Value {
	resized := func(v *ir.Value) *ir.Value {
		if v.Op == ir.Trunc || v.Op == ir.ZExt || v.Op == ir.SExt {
			return v.Args[0]
		}
		return v
	}
	if next := resized(l.next(phi)); next.Op == ir.Add {
		for i, arg := range next.Args {
			if resized(arg) == phi && !l.defines(next.Args[1-i]) {
				return next.Args[1-i]
			}
		}
	}
	return nil
}

// counted reports whether the loop is small, and its count known as it starts.
func (l *loop) counted(inductions map[*ir.Value]induction) bool {
	if l.exit == nil || l.size() > maxFactorBody {
		return false
	}
	test := l.exit.Terminator().Args[0]
	return test.Op.IsComparison() && !slices.ContainsFunc(test.Args, func(arg *ir.Value) bool {
		_, moves := inductions[arg]
		return l.defines(arg) && !moves
	})
}
