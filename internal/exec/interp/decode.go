package interp

import (
	"slices"

	"clinic/internal/compiler/ir"
)

const unassigned register = -1

// A decoder turns a function into blocks of instructions on registers. Values share registers; see lifetimes.go.
type decoder struct {
	*program
	cfg *ir.CFG

	// These are indexed by the ID of a value.
	blockOf   []*block
	uses      []int // how many uses are not decoded yet
	lifetimes []lifetime
	assigned  []register

	// free has the registers whose values have had their last use.
	free []register
}

// A span is a block together with the values of the IR that make it up.
type span struct {
	*block
	values []*ir.Value
}

func decode(f *ir.Function, p *program) {
	n := f.ValueCount()
	d := &decoder{
		program:  p,
		cfg:      ir.NewCFG(f),
		blockOf:  make([]*block, n),
		uses:     make([]int, n),
		assigned: slices.Repeat([]register{unassigned}, n),
	}
	spans := d.split()
	d.countUses(spans)
	d.lifetimes = d.findLifetimes(spans)
	born, dying := d.escapingValues(spans)
	for _, s := range spans {
		for _, v := range born[s.rank] {
			d.register(v)
		}
		d.decodeBlock(s)
		for _, v := range dying[s.rank] {
			d.free = append(d.free, d.assigned[v.ID])
		}
		if suspends(s.last.value) {
			s.edges = []edge{{to: spans[s.rank+1].block}}
		}
	}
	p.entry = spans[0].block
}

// split cuts the function's blocks after each barrier and each Yield.
func (d *decoder) split() (spans []span) {
	for _, b := range d.cfg.Order {
		current := &block{}
		start := 0
		for i, v := range b.Values {
			d.blockOf[v.ID] = current
			if current.pos == nil && v.Op != ir.Phi {
				current.pos = v.Pos
			}
			if suspends(v) || v.Op.IsTerminator() {
				current.rank = len(spans)
				spans = append(spans, span{current, b.Values[start : i+1]})
				current = &block{}
				start = i + 1
			}
		}
	}
	return spans
}

func (d *decoder) countUses(spans []span) {
	for _, s := range spans {
		for _, v := range s.values {
			for _, arg := range v.Args {
				d.uses[arg.ID]++
			}
		}
	}
}

// escapingValues returns, by rank, the values whose lifetimes start and end there. It leaves out those that live
// within one block, which take and release their registers as that is decoded.
func (d *decoder) escapingValues(spans []span) (born, dying [][]*ir.Value) {
	born = make([][]*ir.Value, len(spans))
	dying = make([][]*ir.Value, len(spans))
	for _, s := range spans {
		for _, v := range s.values {
			if l := d.lifetimes[v.ID]; l.escapes {
				born[l.first] = append(born[l.first], v)
				dying[l.last] = append(dying[l.last], v)
			}
		}
	}
	return born, dying
}

func (d *decoder) decodeBlock(s span) {
	last := s.values[len(s.values)-1]
	s.code = make([]instruction, 0, len(s.values)-1)
	for _, v := range s.values[:len(s.values)-1] {
		if v.Op != ir.Phi {
			s.code = append(s.code, d.instruction(v))
		}
	}
	s.steps = make([]step, len(s.code)+1)
	for i := range s.code {
		s.steps[i] = d.stepFor(&s.code[i])
	}
	s.last = d.instruction(last)
	if last.Op.IsTerminator() {
		for _, succ := range last.Block.Succs {
			s.edges = append(s.edges, d.edge(last.Block, succ))
		}
	}
}

func (d *decoder) instruction(v *ir.Value) instruction {
	in := instruction{value: v, execute: executorOf(v), args: make([]register, len(v.Args), max(len(v.Args), 3))}
	for i, arg := range v.Args {
		in.args[i] = d.register(arg)
	}
	switch {
	case v.Op.IsArithmetic():
		in.compute = ir.Evaluator(v.Op, v.Type, v.Args[0].Type)
		in.args = in.args[:3] // compute always takes three, and ignores those that the operation lacks
	case v.Op == ir.Update:
		atomicity, _ := v.Aux.(ir.Atomicity)
		in.compute = atomicity.Kind.Evaluator(v.Type)
	}
	if v.Type != ir.Void {
		in.result = d.register(v)
		d.releaseIfDead(v)
	}
	for _, arg := range v.Args {
		d.uses[arg.ID]--
		d.releaseIfDead(arg)
	}
	return in
}

// register returns the register of a value, which it assigns on the first call.
func (d *decoder) register(v *ir.Value) register {
	switch last := len(d.free) - 1; {
	case d.assigned[v.ID] != unassigned:
	case v.Op != ir.Const && last >= 0:
		d.assigned[v.ID] = d.free[last]
		d.free = d.free[:last]
	default:
		d.assigned[v.ID] = d.newRegister()
		if v.Op == ir.Const {
			d.constants[d.assigned[v.ID]] = v.Int
		}
	}
	return d.assigned[v.ID]
}

func (d *decoder) newRegister() register {
	d.registers++
	return register(d.registers - 1)
}

func (d *decoder) releaseIfDead(v *ir.Value) {
	if d.uses[v.ID] == 0 && v.Op != ir.Const && !d.lifetimes[v.ID].escapes {
		d.free = append(d.free, d.assigned[v.ID])
	}
}

// edge decodes an edge. The phis at its end must change as if all at once, so a phi that is the argument of
// another is first saved in a register of its own.
func (d *decoder) edge(from, to *ir.Block) edge {
	var saves, moves []move
	index := to.PredIndex(from)
	for _, phi := range to.Phis() {
		arg := phi.Args[index]
		if arg == phi {
			continue
		}
		source := d.register(arg)
		if arg.Op == ir.Phi && arg.Block == to {
			saved := d.newRegister()
			saves = append(saves, move{saved, source})
			source = saved
		}
		moves = append(moves, move{d.register(phi), source})
	}
	moves = append(saves, moves...)
	return edge{to: d.blockOf[to.Values[0].ID], moves: moves, steps: d.stepsForMoves(moves), back: d.cfg.IsBackEdge(from, to)}
}
