package ir

import "slices"

// A CFG is an analysis of a function's control-flow graph: an order of the reachable blocks, their loops and their
// dominators. It must be computed again after an edge has changed.
type CFG struct {
	// Order lists the reachable blocks. Each comes before its successors, except along back edges, and the blocks
	// of a loop are contiguous. If all loops are reducible, the blocks that a block dominates follow it as closely
	// as those two rules allow.
	Order []*Block
	// Loops has outer loops before inner ones.
	Loops []*Loop

	nodes []node // by block ID
}

type node struct {
	rank      int // in Order; -1 if unreachable
	loop      *Loop
	dominator *Block
	// The blocks that it immediately dominates form a list, in order.
	firstChild, nextSibling *Block
	enter, exit             int // when a walk over the dominator tree enters and leaves the block; see Dominates
}

// A Loop is a strongly connected set of blocks.
type Loop struct {
	Header *Block
	Parent *Loop
	Blocks []*Block // in order, the header first
	// Irreducible says that the loop can be entered at a block other than its header.
	Irreducible bool
}

// NewCFG analyses f.
func NewCFG(f *Function) *CFG {
	c := &CFG{Order: make([]*Block, 0, len(f.Blocks)), nodes: make([]node, f.BlockCount())}
	for i := range c.nodes {
		c.nodes[i].rank = -1
	}
	finder := loopFinder{
		cfg:        c,
		number:     make([]int32, f.BlockCount()),
		low:        make([]int32, f.BlockCount()),
		stack:      make([]*Block, 0, len(f.Blocks)),
		components: make([]component, 0, len(f.Blocks)),
	}
	finder.order(f.Blocks[0], nil)
	c.assignRanks()
	c.findDominators()
	for _, loop := range c.Loops {
		loop.Irreducible = slices.ContainsFunc(loop.Blocks, func(b *Block) bool { return !c.Dominates(loop.Header, b) })
	}
	if !slices.ContainsFunc(c.Loops, func(l *Loop) bool { return l.Irreducible }) {
		c.Order = make([]*Block, 0, len(c.Order))
		c.orderByDominance(f.Blocks[0], map[*Loop][]*Block{})
		c.assignRanks()
	}
	return c
}

// Rank returns b's index in Order, or -1 if nothing leads to b.
func (c *CFG) Rank(b *Block) int { return c.nodes[b.ID].rank }

// Dominator returns b's immediate dominator, nil for the entry.
func (c *CFG) Dominator(b *Block) *Block { return c.nodes[b.ID].dominator }

// Dominates reports whether every path to b passes through a. A block dominates itself.
func (c *CFG) Dominates(a, b *Block) bool {
	outer, inner := &c.nodes[a.ID], &c.nodes[b.ID]
	return outer.rank >= 0 && outer.enter <= inner.enter && inner.exit <= outer.exit
}

// Preorder returns b's place in a walk over the dominator tree. The blocks that b dominates follow it directly.
func (c *CFG) Preorder(b *Block) int { return c.nodes[b.ID].enter }

// LoopOf returns the innermost loop around b, or nil.
func (c *CFG) LoopOf(b *Block) *Loop { return c.nodes[b.ID].loop }

// Contains reports whether b is in the loop. The nil loop is the whole function.
func (c *CFG) Contains(loop *Loop, b *Block) bool {
	return loop == nil || uint(c.Rank(b)-c.Rank(loop.Header)) < uint(len(loop.Blocks))
}

// IsBackEdge reports whether the edge closes a loop.
func (c *CFG) IsBackEdge(from, to *Block) bool { return c.Rank(to) <= c.Rank(from) }

func (c *CFG) assignRanks() {
	for rank, b := range c.Order {
		c.nodes[b.ID].rank = rank
	}
	for _, loop := range c.Loops {
		loop.Blocks = c.Order[c.Rank(loop.Header):][:len(loop.Blocks)]
	}
}

// findDominators builds the dominator tree. It sets each block's dominator to the common dominator of its
// predecessors, and repeats until nothing changes (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
// Algorithm"). It then numbers the tree, so that Dominates takes constant time.
func (c *CFG) findDominators() {
	entry := c.Order[0]
	for changed := true; changed; {
		changed = false
		for _, b := range c.Order[1:] {
			var common *Block
			for _, pred := range b.Preds {
				if pred == entry || c.Dominator(pred) != nil {
					common = c.commonDominator(pred, common)
				}
			}
			if common != c.Dominator(b) {
				c.nodes[b.ID].dominator = common
				changed = true
			}
		}
	}
	for _, b := range slices.Backward(c.Order[1:]) {
		parent := &c.nodes[c.Dominator(b).ID]
		c.nodes[b.ID].nextSibling = parent.firstChild
		parent.firstChild = b
	}
	clock := 0
	var walk func(n *node)
	walk = func(n *node) {
		clock++
		n.enter = clock
		for child := n.firstChild; child != nil; child = c.nodes[child.ID].nextSibling {
			walk(&c.nodes[child.ID])
		}
		n.exit = clock
	}
	walk(&c.nodes[entry.ID])
}

func (c *CFG) commonDominator(a, b *Block) *Block {
	for b != nil && a != b {
		if c.Rank(a) > c.Rank(b) {
			a = c.Dominator(a)
		} else {
			b = c.Dominator(b)
		}
	}
	return a
}

// orderByDominance appends b and the blocks that it dominates to Order, by a walk over the dominator tree. To keep
// loops contiguous, a child outside b's loop waits in postponed until the outermost loop that it leaves is
// complete.
func (c *CFG) orderByDominance(b *Block, postponed map[*Loop][]*Block) {
	c.Order = append(c.Order, b)
	for child := c.nodes[b.ID].firstChild; child != nil; child = c.nodes[child.ID].nextSibling {
		var left *Loop
		for loop := c.LoopOf(b); !c.Contains(loop, child); loop = loop.Parent {
			left = loop
		}
		if left == nil {
			c.orderByDominance(child, postponed)
		} else {
			postponed[left] = append(postponed[left], child)
		}
	}
	if loop := c.LoopOf(b); loop != nil && loop.Header == b {
		exits := postponed[loop]
		slices.SortFunc(exits, func(x, y *Block) int { return c.Rank(x) - c.Rank(y) })
		for _, exit := range exits {
			c.orderByDominance(exit, postponed)
		}
	}
}

// A loopFinder finds nested loops, whether reducible or not. The outermost loops are the strongly connected
// components of the graph, which Tarjan's algorithm finds. Without the edges to a loop's header, the components
// within it are its inner loops, and so on.
type loopFinder struct {
	cfg         *CFG
	number, low []int32 // by block ID; a number of 0 means not seen
	clock       int32
	stack       []*Block
	// components has those that are complete but not yet ordered, with the one that is to come first at the end.
	components []component
}

// A component is a strongly connected set of blocks.
type component struct {
	header *Block
	loop   *Loop // nil for a single block without an edge to itself
}

const finished = 1 << 30 // the number of a block whose component is complete

// order appends the blocks of a loop, or of the function, to the CFG's order.
func (l *loopFinder) order(start *Block, loop *Loop) {
	outer := len(l.components)
	l.visit(start, loop)
	for len(l.components) > outer {
		next := l.components[len(l.components)-1]
		l.components = l.components[:len(l.components)-1]
		if next.loop == nil {
			l.cfg.Order = append(l.cfg.Order, next.header)
			continue
		}
		l.cfg.Loops = append(l.cfg.Loops, next.loop)
		for _, b := range next.loop.Blocks {
			l.cfg.nodes[b.ID].loop = next.loop
			l.number[b.ID] = 0
		}
		l.order(next.header, next.loop)
	}
}

func (l *loopFinder) visit(b *Block, loop *Loop) {
	l.clock++
	l.number[b.ID] = l.clock
	l.low[b.ID] = l.clock
	depth := len(l.stack)
	l.stack = append(l.stack, b)
	// Backwards, so that the first successor comes first in the order.
	for _, succ := range slices.Backward(b.Succs) {
		if loop != nil && succ == loop.Header {
			continue
		}
		if l.number[succ.ID] == 0 {
			l.visit(succ, loop)
		}
		if l.number[succ.ID] != finished {
			l.low[b.ID] = min(l.low[b.ID], l.low[succ.ID])
		}
	}
	if l.low[b.ID] != l.number[b.ID] {
		return
	}
	members := l.stack[depth:]
	l.stack = l.stack[:depth]
	for _, member := range members {
		l.number[member.ID] = finished
	}
	complete := component{header: b}
	isOuterHeader := loop != nil && b == loop.Header
	if len(members) > 1 || !isOuterHeader && slices.Contains(b.Succs, b) {
		complete.loop = &Loop{Header: b, Parent: loop, Blocks: slices.Clone(members)}
	}
	l.components = append(l.components, complete)
}
