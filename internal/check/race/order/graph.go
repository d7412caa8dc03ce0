package order

import "sync/atomic"

// A node is a release, or else joins two other nodes and has no label.
//
// Nodes form chains, in which each is the first parent of the next: the releases to one location, or the joins of one
// knowledge. Two comparisons then tell whether a node is an ancestor of another in its chain, however long that is.
type node struct {
	parents [2]ID
	chain   ID     // the first node of its chain
	depth   uint32 // greater than that of any ancestor
	// descendant is some node that has this one for an ancestor, or 0. It is a short cut to another chain.
	descendant atomic.Uint32

	Label
	earlier [lists]ID // the release before this one in each list of the directory
}

// A Label says which accesses a release covers.
type Label struct {
	Group uint32
	Local uint16
	// The atomic write that made the release is covered too. It had this site and this time.
	site   uint16
	time   Time
	Bounds Bounds
}

// covers reports whether an access happens before a release by program order and barriers alone.
func (g *Graph) covers(release *Label, a *Access) bool {
	local := uint64(release.Local)
	switch {
	case uint64(release.Group) != a.Item.Group:
		return false
	case local == a.Item.Local || a.ByCopy:
		isItsWrite := a.Site == release.site && a.Time == release.time
		return isItsWrite || a.Time < max(release.Bounds.Item, release.Bounds.Wavefront)
	case local>>g.wavefrontShift == a.Item.Local>>g.wavefrontShift:
		return a.Time < release.Bounds.Wavefront
	}
	return a.Time < release.Bounds.Group
}

// PrecedesByBarriers reports whether an access happens before what a work-item does now, without any release.
func (g *Graph) PrecedesByBarriers(a *Access, now *WorkItem) bool {
	label := Label{Group: uint32(now.Group), Local: uint16(now.Local), time: now.Now, Bounds: now.Bounds}
	return a.Item == now.Item || g.covers(&label, a)
}

// addNode makes a node that continues the chain of its first parent if asked to, and otherwise starts a chain.
// Only the owner of a chain may continue it, and only from its last node.
func (t *Thread) addNode(first, second ID, continues bool) (ID, *node) {
	id, n := t.newNodes.New()
	*n = node{}
	n.parents[0], n.parents[1] = first, second
	n.chain = id
	if first != 0 {
		parent := t.nodes.At(first)
		n.depth = parent.depth + 1
		if continues {
			n.chain = parent.chain
		}
	}
	if second != 0 {
		n.depth = max(n.depth, t.nodes.At(second).depth+1)
	}
	return id, n
}

// link makes a complete node the descendant of those of its parents that are in other chains, and have none yet.
func (t *Thread) link(id ID, n *node) {
	for _, parentID := range n.parents {
		if parentID == 0 {
			continue
		}
		if parent := t.nodes.At(parentID); parent.chain != n.chain && parent.descendant.Load() == 0 {
			publish(&parent.descendant, uint32(id))
		}
	}
}

// inChainOf reports whether n is another node, or comes before it in its chain.
func (n *node) inChainOf(other *node) bool { return n.chain == other.chain && n.depth <= other.depth }

// leadsTo is inChainOf for a node and for its descendant.
func (g *Graph) leadsTo(n, other *node) bool {
	if n.inChainOf(other) {
		return true
	}
	descendant := ID(n.descendant.Load())
	return descendant != 0 && g.nodes.At(descendant).inChainOf(other)
}

// plainlyIncludes reports whether a few comparisons show that one node is another or has it for an ancestor.
// Every node includes the ID 0.
func (g *Graph) plainlyIncludes(whole, part ID) bool {
	if part == 0 || part == whole {
		return true
	}
	if whole == 0 {
		return false
	}
	w, p := g.nodes.At(whole), g.nodes.At(part)
	if p.depth >= w.depth {
		return false
	}
	return g.leadsTo(p, w) || w.parents[1] != 0 && p.inChainOf(g.nodes.At(w.parents[1]))
}
