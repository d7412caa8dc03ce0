package ir

import (
	"cmp"
	"slices"
)

// A Variable is something that is assigned more than once, on its way to SSA form.
type Variable struct {
	Type Type
	// Initial gives the value where the function starts. If it is nil, that is zero.
	Initial func(b *Builder) *Value

	atEnd    map[*Block]*Value
	assigned []*Block // perhaps with repeats
	sources  []source // in the order of a walk over the dominator tree; nil until Finish needs them
}

// A source is a block from which a variable's value reaches those that it dominates.
type source struct {
	block  *Block
	merges bool // values meet at its start
	outer  int  // the nearest source that dominates it
}

// An SSA turns variables into values and phis. Phis go where Cytron et al. put them, in "Efficiently Computing Static
// Single Assignment Form and the Control Dependence Graph", but only on demand, so that the cost of a variable does not
// grow with the code that it lives through. Call Set and Get in the order of each block's values, for the blocks
// in any order, and then Finish once the edges are final.
type SSA struct {
	Func *Function

	pending []pendingPhi
}

// A pendingPhi stands for the value of a variable at the start of its block.
type pendingPhi struct {
	phi      *Value
	variable *Variable
}

// Set assigns to a variable.
func (s *SSA) Set(variable *Variable, in *Block, v *Value) {
	if n := len(variable.assigned); n == 0 || variable.assigned[n-1] != in {
		variable.assigned = append(variable.assigned, in)
	}
	variable.note(in, v)
}

func (variable *Variable) note(in *Block, v *Value) {
	if variable.atEnd == nil {
		variable.atEnd = map[*Block]*Value{}
	}
	variable.atEnd[in] = v
}

// Get returns the current value of a variable.
func (s *SSA) Get(variable *Variable, in *Block) *Value {
	if v := variable.atEnd[in]; v != nil {
		return v
	}
	phi := s.Func.NewValue(Phi, variable.Type)
	phi.Block = in
	s.pending = append(s.pending, pendingPhi{phi, variable})
	variable.note(in, phi)
	return phi
}

// Finish adds the phis that are needed.
func (s *SSA) Finish() {
	if len(s.pending) > 0 {
		s.placePhis()
	}
	s.Func.RemoveTrivialPhis()
}

func (s *SSA) placePhis() {
	finder := newSourceFinder(s.Func)
	phis, replaced := map[*Block][]*Value{}, Replacements{}
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		phi, variable := s.pending[0].phi, s.pending[0].variable
		atEnd := func(b *Block) *Value {
			if finder.Rank(b) < 0 {
				return s.Func.Const(phi.Type, 0)
			}
			return s.Get(variable, finder.nearest(variable, b).block)
		}
		switch b := phi.Block; {
		case finder.Rank(b) == 0 && variable.Initial != nil:
			s.Func.Before(b.Values[0], func(b *Builder) { replaced[phi] = variable.Initial(b) })
		case finder.Rank(b) <= 0:
			replaced[phi] = s.Func.Const(phi.Type, 0)
		case finder.merges(variable, b):
			for _, pred := range b.Preds {
				phi.Args = append(phi.Args, atEnd(pred))
			}
			phis[b] = append(phis[b], phi)
		default:
			replaced[phi] = atEnd(finder.Dominator(b))
		}
	}
	for b, added := range phis {
		b.Values = slices.Insert(b.Values, 0, added...)
	}
	replaced.Apply(s.Func)
}

type sourceFinder struct {
	*CFG
	// By block ID: its dominance frontier, and the last variable that has it as a source, and as one that merges.
	frontiers       [][]*Block
	listed, merging []*Variable
}

func newSourceFinder(f *Function) *sourceFinder {
	n := f.BlockCount()
	s := &sourceFinder{NewCFG(f), make([][]*Block, n), make([]*Variable, n), make([]*Variable, n)}
	for _, join := range s.Order {
		for _, b := range join.Preds {
			for ; s.Rank(b) >= 0 && b != s.Dominator(join); b = s.Dominator(b) {
				if frontier := s.frontiers[b.ID]; len(frontier) > 0 && frontier[len(frontier)-1] == join {
					break
				}
				s.frontiers[b.ID] = append(s.frontiers[b.ID], join)
			}
		}
	}
	return s
}

func (s *sourceFinder) merges(variable *Variable, b *Block) bool {
	nearest := s.nearest(variable, b)
	return nearest.block == b && nearest.merges
}

// nearest returns the source that gives a variable its value at the end of a reachable block.
func (s *sourceFinder) nearest(variable *Variable, b *Block) source {
	if variable.sources == nil {
		s.findSources(variable)
	}
	i, found := slices.BinarySearchFunc(variable.sources, b, func(x source, b *Block) int { return s.compare(x.block, b) })
	if !found {
		i = s.enclosing(variable.sources, i-1, b)
	}
	return variable.sources[i]
}

func (s *sourceFinder) compare(a, b *Block) int {
	return cmp.Compare(s.nodes[a.ID].enter, s.nodes[b.ID].enter)
}

// enclosing goes outwards from source i to the first that dominates b.
func (s *sourceFinder) enclosing(sources []source, i int, b *Block) int {
	for !s.Dominates(sources[i].block, b) {
		i = sources[i].outer
	}
	return i
}

func (s *sourceFinder) findSources(variable *Variable) {
	var blocks, work []*Block
	add := func(b *Block) {
		if s.Rank(b) >= 0 && s.listed[b.ID] != variable {
			blocks, work, s.listed[b.ID] = append(blocks, b), append(work, b), variable
		}
	}
	add(s.Order[0])
	for _, b := range variable.assigned {
		add(b)
	}
	for ; len(work) > 0; work = work[1:] {
		for _, join := range s.frontiers[work[0].ID] {
			add(join)
			s.merging[join.ID] = variable
		}
	}
	slices.SortFunc(blocks, s.compare)
	variable.sources = make([]source, len(blocks))
	for i, b := range blocks {
		if variable.sources[i] = (source{block: b, merges: s.merging[b.ID] == variable}); i > 0 {
			variable.sources[i].outer = s.enclosing(variable.sources, i-1, b)
		}
	}
}
