package order

import "math"

// A search is a thread's memory for finding a release that covers an access.
type search struct {
	// The last answer that took any effort: the release found is an ancestor of root.
	root, found ID

	candidates []candidate
	queue      []ID
	visited    map[ID]struct{}
}

// A candidate is a release that covers the access in question.
type candidate struct {
	id ID
	*node
}

// Exhaustive is the effort with which Precedes always finds the answer.
const Exhaustive = math.MaxInt

// Precedes reports whether an access happens before what a work-item does now, by way of a release that it has acquired.
// If so it returns that release's label. If it would have to look at more nodes than the effort allows, it gives up,
// and answers true without a label.
func (t *Thread) Precedes(a *Access, now *WorkItem, effort int) (*Label, bool) {
	known := t.rootsAt(now, now.Bounds, now.State.acquired.node())
	if known == (roots{}) {
		return nil, false
	}
	for root := range known.all {
		if label := t.coverNearby(a, root); label != nil {
			return label, true
		}
	}
	// The work-item's own releases are few, while those of its group may be many, so they come second.
	s := &t.search
	s.candidates = s.candidates[:0]
	leastDepth := uint32(math.MaxUint32)
	for list := range lists {
		leastDepth = min(leastDepth, t.addCandidates(a, list))
		for root := range known.all {
			if found := t.candidateBefore(root); found != 0 {
				return t.remember(root, found), true
			}
		}
	}
	if a.ByCopy { // any work-item of its group may have released it, so the lists are not complete
		leastDepth = 0
	}
	for root := range known.all {
		found, complete := t.searchAncestors(a, root, leastDepth, effort)
		if !complete {
			return nil, true
		}
		if found != 0 {
			t.nodes.At(found).descendant.Store(uint32(root)) // so that the next search, from a later node, ends sooner
			return t.remember(root, found), true
		}
	}
	return nil, false
}

// coverNearby tries the usual cases: that the access is covered by the release which was acquired last, or by the
// one that answered the last question.
func (t *Thread) coverNearby(a *Access, root ID) *Label {
	n := t.nodes.At(root)
	nearby := [...]ID{root, n.parents[0], n.parents[1], 0}
	if root == t.search.root {
		nearby[len(nearby)-1] = t.search.found
	}
	for _, id := range nearby {
		if id != 0 && t.covers(&t.nodes.At(id).Label, a) {
			return &t.nodes.At(id).Label
		}
	}
	return nil
}

func (t *Thread) remember(root, found ID) *Label {
	t.search.root, t.search.found = root, found
	return &t.nodes.At(found).Label
}

// addCandidates notes the last and the first release of a list that cover an access. Those are the likeliest to have been
// acquired. It returns the least depth of any that covers the access.
func (t *Thread) addCandidates(a *Access, list int) (leastDepth uint32) {
	s := &t.search
	leastDepth = math.MaxUint32
	room := len(s.candidates) + 2
	for id := t.lastRelease(list, a.Item); id != 0; {
		n := t.nodes.At(id)
		if n.time < a.Time {
			break
		}
		if t.covers(&n.Label, a) {
			leastDepth = min(leastDepth, n.depth)
			s.candidates = append(s.candidates[:min(len(s.candidates), room-1)], candidate{id, n})
		}
		id = n.earlier[list]
	}
	return leastDepth
}

// candidateBefore returns a candidate that a node or one of its parents plainly includes, or 0.
func (t *Thread) candidateBefore(id ID) ID {
	for _, c := range t.search.candidates {
		if t.plainlyIncludes(id, c.id) {
			return c.id
		}
	}
	return 0
}

// searchAncestors looks breadth first for a release that covers an access. None has less than the given depth.
func (t *Thread) searchAncestors(a *Access, root ID, leastDepth uint32, effort int) (found ID, complete bool) {
	if t.nodes.At(root).depth < leastDepth {
		return 0, true
	}
	s := &t.search
	const worthKeeping = 256 // clearing a map takes time for all that it has ever held
	if s.visited == nil || len(s.visited) > worthKeeping {
		s.visited = map[ID]struct{}{}
	}
	clear(s.visited)
	s.queue = append(s.queue[:0], root)
	for i := 0; i < len(s.queue); i++ {
		if i == effort {
			return 0, false
		}
		n := t.nodes.At(s.queue[i])
		if t.covers(&n.Label, a) {
			return s.queue[i], true
		}
		if found := t.candidateBefore(s.queue[i]); found != 0 {
			return found, true
		}
		for _, parent := range n.parents {
			if _, seen := s.visited[parent]; parent != 0 && !seen && t.nodes.At(parent).depth >= leastDepth {
				s.visited[parent] = struct{}{}
				s.queue = append(s.queue, parent)
			}
		}
	}
	return 0, true
}
