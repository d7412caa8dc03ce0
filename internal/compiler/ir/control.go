package ir

import "slices"

// Controlled returns the blocks for which a branch may decide whether, or how often, they run. Those are the blocks
// after the branch, up to the one at which all its paths have joined.
//
// It keeps the blocks that the paths have reached but not entered, and always enters the earliest of them, until
// only one is left. A back edge brings in its whole loop.
func (c *CFG) Controlled(branch *Block) (controlled []*Block) {
	var ahead []*Block
	inside := map[*Block]bool{}
	var leave func(b *Block)
	enter := func(blocks ...*Block) {
		for _, b := range blocks {
			if !inside[b] {
				inside[b] = true
				controlled = append(controlled, b)
				leave(b)
			}
		}
	}
	leave = func(b *Block) {
		for _, succ := range b.Succs {
			if c.IsBackEdge(b, succ) {
				enter(c.LoopOf(succ).Blocks...)
			} else if !slices.Contains(ahead, succ) {
				ahead = append(ahead, succ)
			}
		}
	}
	leave(branch)
	for {
		ahead = slices.DeleteFunc(ahead, func(b *Block) bool { return inside[b] })
		if len(ahead) <= 1 {
			return controlled
		}
		first := slices.MinFunc(ahead, func(a, b *Block) int { return c.Rank(a) - c.Rank(b) })
		enter(first)
		if len(first.Succs) == 0 { // a path has ended, so the others never join it
			enter(c.Order[c.Rank(first):]...)
		}
	}
}

// ControlDependences returns, for each block by ID, the blocks whose branches directly decide whether, or how often,
// it runs. Their own control dependences do so indirectly. The term is that of Ferrante, Ottenstein and Warren.
// It takes space about proportional to the function's size, whereas Controlled for every branch may take quadratic
// space.
func (c *CFG) ControlDependences() [][]*Block {
	after := c.postDominators()
	deciders := make([][]*Block, len(c.nodes))
	for _, branch := range c.Order {
		for _, b := range branch.Succs {
			for ; b != nil && b != after[branch.ID]; b = after[b.ID] {
				deciders[b.ID] = append(deciders[b.ID], branch)
			}
		}
	}
	return deciders
}

// orderTowardsEnds returns the blocks in postorder of the reversed graph, so that the function's exits come last.
// It also returns, by block ID, each block's place in that order, counted from 1, and whether it is an exit. A loop
// that never ends counts as having an exit at its last block.
func (c *CFG) orderTowardsEnds() (order []*Block, rank []int, ends []bool) {
	rank = make([]int, len(c.nodes))
	ends = make([]bool, len(c.nodes))
	var visit func(b *Block)
	visit = func(b *Block) {
		if rank[b.ID] == 0 && c.Rank(b) >= 0 {
			rank[b.ID] = -1
			for _, pred := range b.Preds {
				visit(pred)
			}
			order = append(order, b)
			rank[b.ID] = len(order)
		}
	}
	for _, endless := range []bool{false, true} {
		for _, b := range slices.Backward(c.Order) {
			if rank[b.ID] == 0 && (endless || len(b.Succs) == 0) {
				ends[b.ID] = true
				visit(b)
			}
		}
	}
	return order, rank, ends
}

// postDominators returns each block's immediate post-dominator, by ID: the first block that lies on every path from
// it to an exit, or nil if there is none. It is the algorithm of findDominators on the reversed graph.
func (c *CFG) postDominators() []*Block {
	order, rank, ends := c.orderTowardsEnds()
	after := make([]*Block, len(c.nodes))
	known := slices.Clone(ends)
	meet := func(a, b *Block) *Block {
		for a != b {
			if a == nil || b == nil {
				return nil
			}
			if rank[a.ID] < rank[b.ID] {
				a = after[a.ID]
			} else {
				b = after[b.ID]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order) {
			if ends[b.ID] {
				continue
			}
			common := b.Succs[slices.IndexFunc(b.Succs, func(succ *Block) bool { return known[succ.ID] })]
			for _, succ := range b.Succs {
				if known[succ.ID] {
					common = meet(common, succ)
				}
			}
			changed = changed || !known[b.ID] || common != after[b.ID]
			after[b.ID] = common
			known[b.ID] = true
		}
	}
	return after
}
