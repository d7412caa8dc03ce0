package code

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// A selector chooses the instructions of a function, cuts them into steps, and gives each step its probe.
type selector struct {
	f     *ir.Function
	cfg   *ir.CFG
	code  *Code
	sites map[string]int

	// By the ID of a value:
	users   [][]*ir.Value
	costs   []Cost
	varying []bool // between the lanes of a wavefront

	periods map[*ir.Value]int // of branches, as in Step
	stores  []*ir.Value       // one for each object that is written
}

func newSelector(f *ir.Function, declared *ir.Pos) *selector {
	cfg, loops := findSimpleLoops(f)
	n := f.ValueCount()
	s := &selector{
		f: f, cfg: cfg, code: &Code{}, sites: map[string]int{},
		users: make([][]*ir.Value, n), costs: make([]Cost, n), varying: make([]bool, n), periods: map[*ir.Value]int{},
	}
	s.code.Sites, s.sites[describe(declared)] = []*ir.Pos{declared}, 0
	for v := range f.Values {
		for _, arg := range v.Args {
			s.users[arg.ID] = append(s.users[arg.ID], v)
		}
		s.varying[v.ID] = v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op == ir.Phi || v.Op == ir.Update ||
			v.Op == ir.Read && !f.Repeatable(v) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return s.varying[arg.ID] })
		around := cfg.LoopOf(v.Block)
		s.costs[v.ID] = cost(v, around != nil && len(v.Args) > 1 && v.Args[1].Block != nil && !cfg.Contains(around, v.Args[1].Block))
		if (v.Op == ir.Write || v.Op == ir.Update) && !slices.ContainsFunc(s.stores, func(w *ir.Value) bool { return w.Args[0] == v.Args[0] }) {
			s.stores = append(s.stores, v)
		}
	}
	s.fuse()
	for _, l := range loops {
		s.reduceStrength(l)
	}
	return s
}

// fuse drops the cost of the values that are a part of another's instruction.
func (s *selector) fuse() {
	const maxOperands = 3
	operands := map[*ir.Value][]*ir.Value{}
	for v := range s.f.Values {
		if s.isDisplacement(v) {
			s.costs[v.ID] = Cost{}
			continue
		}
		operands[v] = v.Args
		if v.Op == ir.Xor && v.Args[1].IsConst(^uint64(0)) { // an inversion
			operands[v] = v.Args[:1]
		}
		for _, arg := range v.Args {
			if !fuses(v, arg) || len(s.users[arg.ID]) > 1 || arg.Block != v.Block {
				continue
			}
			joined := slices.DeleteFunc(slices.Concat(operands[v], operands[arg]), func(operand *ir.Value) bool { return operand == arg })
			slices.SortFunc(joined, func(a, b *ir.Value) int { return a.ID - b.ID })
			if joined = slices.Compact(joined); len(joined) <= maxOperands {
				flops := s.costs[v.ID].Flops + s.costs[arg.ID].Flops
				if arg.Op == ir.Mul {
					s.costs[v.ID] = s.costs[arg.ID]
				}
				s.costs[v.ID].Flops, s.costs[arg.ID], operands[v] = flops, Cost{}, joined
			}
		}
	}
}

// isDisplacement reports whether a value only adds a constant to an address, which accesses have a field for.
func (s *selector) isDisplacement(v *ir.Value) bool {
	return addedConstant(v) != 0 && s.isAddress(v)
}

func (s *selector) isAddress(v *ir.Value) bool {
	return !slices.ContainsFunc(s.users[v.ID], func(user *ir.Value) bool {
		return !user.Op.IsAccess() || user.Args[1] != v || slices.Contains(user.Args[2:], v)
	})
}

// reduceStrength charges one addition for each induction that is used, and spreads a counted loop's own work over its unrolled rounds.
func (s *selector) reduceStrength(l *simpleLoop) {
	inductions := l.Inductions()
	var test *ir.Value
	if l.isUnrolledByFactor(inductions) {
		branch := l.exit.Terminator()
		test, s.periods[branch] = branch.Args[0], unrollFactor
		s.costs[branch.ID], s.costs[test.ID] = control.times(1.0/unrollFactor), logic.times(2.0/unrollFactor)
	}
	for v, step := range inductions {
		used := slices.ContainsFunc(s.users[v.ID], func(user *ir.Value) bool {
			_, moves := inductions[user]
			return !moves && user != test && l.Defines(user)
		})
		switch {
		case !used:
			s.costs[v.ID] = Cost{}
		case test != nil && step.Constant && s.isAddress(v):
			s.costs[v.ID] = sum.times(1.0 / unrollFactor)
		default:
			s.costs[v.ID] = sum
		}
		s.costs[v.ID].Depth = 0 // no round waits for the last one's
	}
}

// describe identifies a line and the calls that lead to it.
func describe(pos *ir.Pos) string {
	if pos == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d\n%s", pos.File, pos.Line, describe(pos.Caller))
}

func (s *selector) site(pos *ir.Pos) int {
	if pos == nil || pos.Line == 0 {
		return 0
	}
	key := describe(pos)
	if _, seen := s.sites[key]; !seen {
		s.sites[key], s.code.Sites = len(s.code.Sites), append(s.code.Sites, pos)
	}
	return s.sites[key]
}

func (s *selector) instruction(v *ir.Value) Instruction {
	in := Instruction{Name: v.Op.String(), Site: s.site(v.Pos), Results: []int{v.ID}, Cost: s.costs[v.ID]}
	if callee, ok := v.Aux.(*ir.Function); ok {
		in.Name = builtins.Spell(callee).Name
	} else if v.Type != ir.Void {
		in.Name += " " + v.Type.String()
	}
	for _, arg := range v.Args {
		if arg.Op != ir.Const {
			in.Args = append(in.Args, arg.ID)
		}
	}
	return in
}

func (s *selector) selectAll() {
	requests := map[*ir.Value]*request{}
	for _, b := range s.f.Blocks {
		s.gatherRequests(b, requests)
	}
	s.predicate()
	var pending []Instruction
	s.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		zero := b.Const(ir.I64, 0)
		finish := func(step Step, x, y *ir.Value) {
			probe := operandsTopic.Emit(b, b.Func.Bool(true), x, y)
			step.Instructions, pending, probe.Int = pending, nil, uint64(len(s.code.Steps))
			s.code.Steps = append(s.code.Steps, step)
		}
		r := requests[v]
		if r == nil && v.Op != ir.Jump {
			pending = append(pending, s.instruction(v))
		}
		switch {
		case r != nil && r.issuer() == v:
			pending = append(pending, s.accessInstruction(r))
			finish(Step{Kind: Memory, Access: s.access(r)}, v.Args[0], r.members[0].Args[1])
		case v.Op == ir.Branch:
			finish(Step{Kind: Branch, Period: s.periods[v]}, v.Args[0], zero)
		case v.Op == ir.Barrier:
			finish(Step{Kind: Barrier}, zero, zero)
		case v.Op.IsTerminator() && len(pending) > 0:
			finish(Step{}, zero, zero)
		}
		return v
	})
}

// predicate drops the branches around a few instructions without barriers, which need no jump.
func (s *selector) predicate() {
	const maxPredicated = 7
	small := func(b *ir.Block) bool {
		total := 0.0
		for _, v := range b.Values {
			if total += s.costs[v.ID].Instructions(); v.Op.IsAccess() && !s.f.Repeatable(v) {
				total++
			}
		}
		return len(b.Preds) == 1 && len(b.Succs) == 1 && total <= maxPredicated &&
			!slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Barrier })
	}
	for _, b := range s.f.Blocks {
		if len(b.Succs) != 2 {
			continue
		}
		branch, yes, no := b.Terminator(), b.Succs[0], b.Succs[1]
		s.periods[branch] = max(s.periods[branch], 1)
		if small(yes) && yes.Succs[0] == no || small(no) && no.Succs[0] == yes || small(yes) && small(no) && yes.Succs[0] == no.Succs[0] {
			s.periods[branch], s.costs[branch.ID] = 0, Cost{}
		}
	}
}

// operandsTopic is that of the probes which pass the operands of an operation to the model.
var operandsTopic = ir.NewTopic[struct{ X, Y uint64 }]("operands")
