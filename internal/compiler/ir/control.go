package ir

import "slices"

// Controlled returns the blocks for which a branch may decide whether, or how often, they run:
// those from the branch up to where its paths have all joined.
func (c *CFG) Controlled(branch *Block) (controlled []*Block) {
	var ahead []*Block
	inside := map[*Block]bool{}
	var leave func(b *Block)
	enter := func(blocks ...*Block) {
		for _, b := range blocks {
			if !inside[b] {
				inside[b], controlled = true, append(controlled, b)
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
	for leave(branch); ; {
		if ahead = slices.DeleteFunc(ahead, func(b *Block) bool { return inside[b] }); len(ahead) <= 1 {
			return controlled
		}
		first := slices.MinFunc(ahead, func(a, b *Block) int { return c.Rank(a) - c.Rank(b) })
		if enter(first); len(first.Succs) == 0 { // a path has ended, so the others never join it
			enter(c.Order[c.Rank(first):]...)
		}
	}
}

// Deciders returns, by block ID, the blocks whose branches directly decide whether, or how often, it runs. Their own deciders
// do so indirectly. This is the control dependence of Ferrante et al., which unlike Controlled has about the function's size.
func (c *CFG) Deciders() [][]*Block {
	after, deciders := c.postDominators(), make([][]*Block, len(c.nodes))
	for _, branch := range c.Order {
		for _, b := range branch.Succs {
			for ; b != nil && b != after[branch.ID]; b = after[b.ID] {
				deciders[b.ID] = append(deciders[b.ID], branch)
			}
		}
	}
	return deciders
}

// orderTowardsEnds also gives, by block ID, each one's place in that order from 1 on, and whether it is an end.
// A loop that never ends counts as ending at its last block.
func (c *CFG) orderTowardsEnds() (order []*Block, rank []int, ends []bool) {
	rank, ends = make([]int, len(c.nodes)), make([]bool, len(c.nodes))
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

// postDominators returns, by block ID, the first block on every way to the end, or nil. It is findDominators backwards.
func (c *CFG) postDominators() []*Block {
	order, rank, ends := c.orderTowardsEnds()
	after, known := make([]*Block, len(c.nodes)), slices.Clone(ends)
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
			after[b.ID], known[b.ID] = common, true
		}
	}
	return after
}
