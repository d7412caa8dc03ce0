package code

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// A selector chooses the instructions of a function, cuts them into steps, and gives each step its probe.
type selector struct {
	f     *ir.Function
	cfg   *ir.CFG
	code  *Code
	sites map[string]int // the index in code.Sites of each place, by its description

	// By the ID of a value:
	users [][]*ir.Value
	costs []Cost

	varying *analysis.Dependents // the values that may differ between the lanes of a wavefront
	periods map[*ir.Value]int    // of branches, as in Step
	stores  []*ir.Value          // one for each object that is written
}

// newSelector works out the cost of each value of f. Declared is the place of the kernel.
func newSelector(f *ir.Function, declared *ir.Pos) *selector {
	cfg, loops := findSimpleLoops(f)
	s := &selector{
		f:       f,
		cfg:     cfg,
		code:    &Code{Sites: []*ir.Pos{declared}},
		sites:   map[string]int{describe(declared): 0},
		users:   make([][]*ir.Value, f.ValueCount()),
		costs:   make([]Cost, f.ValueCount()),
		varying: analysis.DependentsOf(f, analysis.Data, func(v *ir.Value) bool { return mayDifferByLane(f, v) }),
		periods: map[*ir.Value]int{},
	}
	for v := range f.Values {
		for _, arg := range v.Args {
			s.users[arg.ID] = append(s.users[arg.ID], v)
		}
		s.costs[v.ID] = cost(v, s.hasInvariantOperand(v))
		sameObject := func(store *ir.Value) bool { return store.Args[0] == v.Args[0] }
		if (v.Op == ir.Write || v.Op == ir.Update) && !slices.ContainsFunc(s.stores, sameObject) {
			s.stores = append(s.stores, v)
		}
	}
	s.fuse()
	for _, l := range loops {
		s.reduceStrength(l)
	}
	return s
}

// mayDifferByLane reports whether a compiler takes v to differ between lanes, whatever its arguments are.
func mayDifferByLane(f *ir.Function, v *ir.Value) bool {
	if v.Op == ir.Read {
		return !f.Repeatable(v)
	}
	return v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op == ir.Phi || v.Op == ir.Update
}

// hasInvariantOperand reports whether v is in a loop, and its second argument is computed outside that loop.
func (s *selector) hasInvariantOperand(v *ir.Value) bool {
	loop := s.cfg.LoopOf(v.Block)
	return loop != nil && len(v.Args) > 1 && v.Args[1].Op != ir.Const && !s.cfg.Contains(loop, v.Args[1].Block)
}

// fuse drops the cost of the values that are a part of another's instruction, as the product is in "a*b + c".
// An instruction has at most three operands.
func (s *selector) fuse() {
	const maxOperands = 3
	operands := map[*ir.Value][]*ir.Value{} // of each value's instruction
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
			joined := slices.Concat(operands[v], operands[arg])
			joined = slices.DeleteFunc(joined, func(operand *ir.Value) bool { return operand == arg })
			slices.SortFunc(joined, func(a, b *ir.Value) int { return a.ID - b.ID })
			joined = slices.Compact(joined)
			if len(joined) > maxOperands {
				continue
			}
			flops := s.costs[v.ID].Flops + s.costs[arg.ID].Flops
			if arg.Op == ir.Mul {
				s.costs[v.ID] = s.costs[arg.ID]
			}
			s.costs[v.ID].Flops = flops
			s.costs[arg.ID] = Cost{}
			operands[v] = joined
		}
	}
}

// isDisplacement reports whether a value only adds a constant to an address, which accesses have a field for.
func (s *selector) isDisplacement(v *ir.Value) bool {
	return addedConstant(v) != 0 && s.isAddress(v)
}

// isAddress reports whether v is used only as the offset of accesses.
func (s *selector) isAddress(v *ir.Value) bool {
	return !slices.ContainsFunc(s.users[v.ID], func(user *ir.Value) bool {
		return !user.Op.IsAccess() || user.Args[1] != v || slices.Contains(user.Args[2:], v)
	})
}

// reduceStrength gives a loop the costs that it has after strength reduction, which computes an address such as
// a + 4*i*n by one addition in each round. Only the inductions that something else uses cost that addition.
// If the loop is unrolled by a factor, its test, its branch and the additions to addresses are shared by
// that many rounds.
func (s *selector) reduceStrength(l *simpleLoop) {
	inductions := l.Inductions()
	var test *ir.Value
	if l.isUnrolledByFactor(inductions) {
		branch := l.exit.Terminator()
		test = branch.Args[0]
		s.periods[branch] = unrollFactor
		s.costs[branch.ID] = control.times(1.0 / unrollFactor)
		s.costs[test.ID] = logic.times(2.0 / unrollFactor)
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
		s.costs[v.ID].Depth = 0 // it is ready before the round needs it
	}
}

// describe identifies a line and the calls that lead to it.
func describe(pos *ir.Pos) string {
	if pos == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d\n%s", pos.File, pos.Line, describe(pos.Caller))
}

// site returns the index of a place in code.Sites, where it adds the place if need be.
func (s *selector) site(pos *ir.Pos) int {
	if pos == nil || pos.Line == 0 {
		return 0
	}
	key := describe(pos)
	if _, seen := s.sites[key]; !seen {
		s.sites[key] = len(s.code.Sites)
		s.code.Sites = append(s.code.Sites, pos)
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

// operandsTopic is that of the probes which pass the operands of an operation to the model.
var operandsTopic = ir.NewTopic[struct{ X, Y uint64 }]("operands")

// selectAll makes the steps, and puts a probe in the function at the end of each. A probe's Int is its step's index.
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
			probe.Int = uint64(len(s.code.Steps))
			step.Instructions = pending
			s.code.Steps = append(s.code.Steps, step)
			pending = nil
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

// predicate gives each branch its period, and drops the cost of those around a few instructions. A GPU runs such
// instructions under a predicate, which switches them off for some lanes, and needs no jump.
func (s *selector) predicate() {
	for _, b := range s.f.Blocks {
		if len(b.Succs) != 2 {
			continue
		}
		branch := b.Terminator()
		s.periods[branch] = max(s.periods[branch], 1)
		yes, no := b.Succs[0], b.Succs[1]
		oneSided := s.isPredicable(yes) && yes.Succs[0] == no || s.isPredicable(no) && no.Succs[0] == yes
		twoSided := s.isPredicable(yes) && s.isPredicable(no) && yes.Succs[0] == no.Succs[0]
		if oneSided || twoSided {
			s.periods[branch] = 0
			s.costs[branch.ID] = Cost{}
		}
	}
}

// isPredicable reports whether a block has one way in, one way out, only a few instructions and no barrier.
func (s *selector) isPredicable(b *ir.Block) bool {
	const maxPredicated = 7
	instructions := 0.0
	for _, v := range b.Values {
		if v.Op == ir.Barrier {
			return false
		}
		instructions += s.costs[v.ID].Instructions()
		if v.Op.IsAccess() && !s.f.Repeatable(v) {
			instructions++
		}
	}
	return len(b.Preds) == 1 && len(b.Succs) == 1 && instructions <= maxPredicated
}
