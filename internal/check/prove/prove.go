// Package prove decides, when a launch starts, which of a kernel's tests cannot fail in it.
//
// It runs the kernel once on intervals in place of numbers (abstract interpretation, after Cousot and
// Cousot), with the launch's own grid, sizes and arguments. Checks are ordinary comparisons in the
// IR, so a check that always passes is simply a comparison with one outcome. If a launch has 100 work-items and a
// buffer of 400 bytes, the offset of out[get_global_id(0)] lies between 0 and 396, and its bounds test is always true.
//
// The values whose outcomes are of interest are called questions. They are the comparisons, the extensions of integers,
// and the ir.MayRace and ir.MayBeUnwritten that the checks insert. [Prover.Prove] answers them for a launch,
// as [Facts]. [Prover.Specialise] makes a copy of the kernel in which each question with one answer is a constant.
//
// One proof can also hold for a [Range] of launches, which differ in their grids, sizes and arguments (range.go).
//
// To rule out a race, the prover writes the offsets of two accesses as linear forms in the work-items' ids (linear.go),
// and shows that they cannot be equal for two work-items (equation.go). The same test finds the accesses that need
// the lockstep of a wavefront (lockstep.go). An offset that may wrap is still known modulo a power of two, and one that
// is made of quotients and remainders is followed by its parts (parts.go). A number that is drawn from a counter serves
// as an id too (tickets.go).
//
// Where reasoning fails, two kinds of experiment can still prove something:
//
//   - A rehearsal is a run of one work-group with every check. If all groups use their local and private memory in
//     the same way, and that one has no bug there, then none has (rehearsal.go).
//   - A precedent is an earlier launch that ran with the race check and had no race. If all that decides the addresses
//     is unchanged since, this launch has none either (precedent.go).
package prove

import (
	"sync"

	"clinic/internal/compiler/ir"
)

// A Prover analyses launches of one kernel. It is safe for concurrent use.
type Prover struct {
	f   *ir.Function // a copy of the kernel, in which each edge of a branch leads to a block of its own
	cfg *ir.CFG

	questions []*ir.Value
	// relevant has, by block ID, the integers that some question depends on. Only they get intervals.
	relevant [][]*ir.Value
	parameterSources
	// relations has, by value ID, what branches establish about the value.
	relations [][]relation
	// idCopies has, for each id, the values that branches test and that are the id or a conversion of it.
	idCopies map[id][]*ir.Value

	// inRange is the block that only the work-items inside the range reach, or nil; see ir.BeyondRange.
	inRange *ir.Block
	// invariances says, by value ID, which values all work-items agree on.
	invariances []invariance

	// accesses are those that may be to local memory.
	accesses []*ir.Value
	// shadowUpdates are the Writes and Clears that may change what a MayBeUnwritten asks about.
	shadowUpdates []*ir.Value
	// candidates are the accesses that the race check asks about.
	candidates []*candidate
	// stamped says, by object, whether the race check watches it, and whether its verdict follows from the accesses and
	// the barriers alone.
	stamped []bool
	// shared has the accesses that may need lockstep.
	shared []*sharedAccess
	// writes has all that may change memory, if the kernel may draw tickets.
	writes []*ir.Value
	// products are the multiplications of which a launch may fix one factor; see pitches.go.
	products []*ir.Value
	// patterns returns what a precedent can be about. It does its work once, when it is first needed.
	patterns func() []*pattern
}

// New prepares the analysis of a kernel in object form.
func New(kernel *ir.Function) *Prover { return prepare(kernel, func(*ir.Value) bool { return false }) }

// prepare is New, but also follows the offsets of the located accesses, even if no question depends on them.
func prepare(kernel *ir.Function, located func(access *ir.Value) bool) *Prover {
	p := &Prover{f: kernel.Clone()}
	for _, b := range p.f.Blocks {
		for _, succ := range b.Succs {
			if len(b.Succs) > 1 && len(succ.Preds) > 1 {
				p.f.SplitEdge(b, succ)
			}
		}
	}
	p.cfg = p.f.Sort()
	p.findSharedAccesses()
	p.findRelevant(located)
	p.findParameters()
	p.findProducts()
	p.findRelations()
	p.findInvariants()
	p.findCandidates()
	p.findWrites()
	p.patterns = sync.OnceValue(p.findPatterns)
	return p
}

func isInteger(t ir.Type) bool { return t.IsInt() || t == ir.Obj }

func isQuestion(v *ir.Value) bool {
	extension := (v.Op == ir.SExt || v.Op == ir.ZExt) && v.Args[0].Type != ir.I1
	return extension || v.Op.IsIntegerTest() || v.Op == ir.MayRace || v.Op == ir.MayBeUnwritten
}

// findRelevant lists the questions, and finds the integers that they, the branches and some offsets depend on.
func (p *Prover) findRelevant(located func(*ir.Value) bool) {
	needed := make([]bool, p.f.ValueCount())
	var need func(v *ir.Value)
	need = func(v *ir.Value) {
		if needed[v.ID] || !isInteger(v.Type) {
			return
		}
		needed[v.ID] = true
		for _, arg := range v.Args {
			need(arg)
		}
	}
	for v := range p.f.Values {
		switch {
		case isQuestion(v):
			p.questions = append(p.questions, v)
			need(v)
		case v.Op == ir.Branch:
			need(v.Args[0])
			if v.Int&ir.BeyondRange != 0 {
				p.inRange = v.Block.Succs[1]
			}
		case v.Op == ir.Clear:
			p.shadowUpdates = append(p.shadowUpdates, v)
		case v.Op.IsAccess():
			p.noteAccess(v, located(v), need)
		}
	}
	for _, access := range p.shared {
		need(access.Args[1])
	}
	p.relevant = make([][]*ir.Value, p.f.BlockCount())
	for v := range p.f.Values {
		if needed[v.ID] {
			p.relevant[v.Block.ID] = append(p.relevant[v.Block.ID], v)
		}
	}
}

// noteAccess lists an access where proofs need it, and calls need for those of its operands that they ask about.
func (p *Prover) noteAccess(v *ir.Value, isLocated bool, need func(*ir.Value)) {
	if isLocated {
		need(v.Args[1])
	}
	if v.Op == ir.Write && mayMarkWritten(p.f, v) {
		p.shadowUpdates = append(p.shadowUpdates, v)
		for _, arg := range v.Args {
			need(arg)
		}
	}
	if o := p.f.StaticObject(v.Args[0]); o == nil || o.Space == ir.Local {
		p.accesses = append(p.accesses, v)
		need(v.Args[1])
		if v.Op == ir.Write && isDraw(storedBy(v)) {
			need(storedBy(v))
		}
	}
}
