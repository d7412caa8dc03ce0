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
