package ir

import (
	"cmp"
	"slices"
)

// A Variable is something that may be assigned more than once, and that an [SSA] turns into values.
type Variable struct {
	Type Type
	// Initial gives the value where the function starts. If it is nil, that is zero.
	Initial func(b *Builder) *Value

	atEnd    map[*Block]*Value // its latest value in each block that has set or read it
	assigned []*Block          // the blocks that set it, perhaps with repeats
	sources  []source          // in preorder of the dominator tree; nil until Finish needs them
}

// A source is a block in which a variable may get a new value: the entry, a block that assigns to it, or a join at
// which different values meet. Any other block has the value of the nearest source that dominates it.
type source struct {
	block  *Block
	merges bool // different values meet at its start, so it needs a phi
	outer  int  // the index of the nearest source that dominates it
}

// An SSA turns variables into values and phis. Call Set and Get in the order of each block's values, for the blocks
// in any order. Call Finish once the function's edges are final.
//
// A Get in a block that has not set the variable returns a placeholder. Finish turns that into a phi if the block
// is in the iterated dominance frontier of the assignments (Cytron et al., "Efficiently Computing Static Single
// Assignment Form and the Control Dependence Graph"). Otherwise it replaces it with the value from the nearest
// source above it in the dominator tree. Phis are made only on demand, and the blocks between a use and its source
// are never visited, so a variable's cost does not grow with the code that it lives through.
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

// placePhis resolves the placeholders. Resolving one may ask for the variable in another block, which adds more.
func (s *SSA) placePhis() {
	finder := newSourceFinder(s.Func)
	phis := map[*Block][]*Value{}
	var replaced Replacements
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
			s.Func.Before(b.Values[0], func(b *Builder) { replaced.Set(phi, variable.Initial(b)) })
		case finder.Rank(b) <= 0:
			replaced.Set(phi, s.Func.Const(phi.Type, 0))
		case finder.merges(variable, b):
			for _, pred := range b.Preds {
				phi.Args = append(phi.Args, atEnd(pred))
			}
			phis[b] = append(phis[b], phi)
		default:
			replaced.Set(phi, atEnd(finder.Dominator(b)))
		}
	}
	for b, added := range phis {
		b.Values = slices.Insert(b.Values, 0, added...)
	}
	replaced.Apply(s.Func)
}

// A sourceFinder finds the sources of variables in one function.
type sourceFinder struct {
	*CFG
	// These are indexed by block ID. The last two serve one variable after another, without being cleared.
	frontiers [][]*Block  // the block's dominance frontier
	listed    []*Variable // the latest variable for which the block is a source
	merging   []*Variable // the latest variable that needs a phi in the block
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
	byPreorder := func(x source, b *Block) int { return s.compare(x.block, b) }
	i, found := slices.BinarySearchFunc(variable.sources, b, byPreorder)
	if !found {
		i = s.enclosing(variable.sources, i-1, b)
	}
	return variable.sources[i]
}

func (s *sourceFinder) compare(a, b *Block) int {
	return cmp.Compare(s.nodes[a.ID].enter, s.nodes[b.ID].enter)
}

// enclosing returns the index of the first source that dominates b, going from source i up the dominator tree.
func (s *sourceFinder) enclosing(sources []source, i int, b *Block) int {
	for !s.Dominates(sources[i].block, b) {
		i = sources[i].outer
	}
	return i
}

// findSources lists a variable's sources: the entry, the blocks that assign to it, and their iterated dominance
// frontier.
func (s *sourceFinder) findSources(variable *Variable) {
	var blocks, work []*Block
	add := func(b *Block) {
		if s.Rank(b) >= 0 && s.listed[b.ID] != variable {
			blocks = append(blocks, b)
			work = append(work, b)
			s.listed[b.ID] = variable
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
		variable.sources[i] = source{block: b, merges: s.merging[b.ID] == variable}
		if i > 0 {
			variable.sources[i].outer = s.enclosing(variable.sources, i-1, b)
		}
	}
}
