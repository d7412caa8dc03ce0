package order

import "clinic/internal/compiler/engine"

// A knowledge is the releases that somebody has acquired: one node with all its ancestors. It is the ID of that node,
// with the bit ownsChain if the node is a join that this knowledge has made, so that it may continue the node's chain.
type knowledge uint32

const ownsChain = 1 << 31

func (k knowledge) node() ID { return ID(k &^ ownsChain) }

// maxLearnt bounds Thread.learnt.
const maxLearnt = 1 << 16

// A lesson names the nodes of one chain that a learner has learnt. The learner is a work-item, or else the knowledge that
// owns some chain of joins.
type lesson struct {
	item        engine.Item
	joins, news ID // chains; joins is 0 for a work-item
}

// learn adds a node to a knowledge. It makes no node if it can tell that there is nothing new, so that a work-item can
// poll any number of flags for any time without using up memory. If the knowledge is what a work-item has acquired,
// by is that work-item, and otherwise nil.
func (t *Thread) learn(k *knowledge, news ID, by *WorkItem) {
	known, owned := k.node(), *k&ownsChain != 0
	if t.plainlyIncludes(known, news) {
		return
	}
	if t.plainlyIncludes(news, known) {
		*k = knowledge(news)
		return
	}
	switch n := t.nodes.At(news); {
	case by != nil && t.hasLearnt(lesson{item: by.Item, news: n.chain}, n):
		return
	case by == nil && owned && t.hasLearnt(lesson{joins: t.nodes.At(known).chain, news: n.chain}, n):
		return
	}
	id, join := t.addNode(known, news, owned)
	t.link(id, join)
	*k = knowledge(id) | ownsChain
}

// hasLearnt reports whether a lesson has included a node before, and notes that it does now.
// The first to learn a node makes no note, since most nodes are learnt only once.
func (t *Thread) hasLearnt(l lesson, news *node) bool {
	if news.descendant.Load() == 0 {
		return false
	}
	if t.learnt[l] > news.depth {
		return true
	}
	if t.learnt == nil || len(t.learnt) == maxLearnt {
		t.learnt = map[lesson]uint32{}
	}
	t.learnt[l] = news.depth + 1
	return false
}

// An epoch is the time between two barriers of a wavefront or a group. The epochs in which its work-items have acquired
// something form its timeline. After the barrier that ends an epoch, they all know what each had acquired in it.
type epoch struct {
	time     Time      // that of the first acquire in it
	acquired knowledge // in this epoch and all before
	earlier  ID
}

// share adds a node to a timeline, whose last barrier has the given bound.
func (t *Thread) share(last *ID, bound, now Time, news ID) {
	var acquired knowledge
	if *last != 0 {
		current := t.epochs.At(*last)
		if current.time >= bound {
			t.learn(&current.acquired, news, nil)
			return
		}
		acquired = current.acquired
	}
	before := acquired
	t.learn(&acquired, news, nil)
	if acquired != before {
		id, e := t.newEpochs.New()
		*e = epoch{time: now, acquired: acquired, earlier: *last}
		*last = id
	}
}

// sharedBefore returns what a timeline had acquired at the barrier with the given bound.
func (g *Graph) sharedBefore(last ID, bound Time) ID {
	for id := last; id != 0; {
		e := g.epochs.At(id)
		if e.time < bound {
			return e.acquired.node()
		}
		id = e.earlier
	}
	return 0
}

// roots are the nodes of all that a work-item knows at some point: what it has acquired itself, and what barriers have
// passed on from its wavefront and from its group.
type roots struct{ own, wavefront, group ID }

// all visits those that are not 0.
func (r roots) all(yield func(ID) bool) {
	for _, root := range [...]ID{r.own, r.wavefront, r.group} {
		if root != 0 && !yield(root) {
			return
		}
	}
}

// rootsAt returns the roots for the point at which a work-item had some bounds, and had acquired a node itself.
func (g *Graph) rootsAt(item *WorkItem, bounds Bounds, own ID) roots {
	if bounds.Wavefront == 0 {
		return roots{own: own}
	}
	wavefront, group := g.directory.lastEpochs(item.Item)
	return roots{own, g.sharedBefore(*wavefront, bounds.Wavefront), g.sharedBefore(*group, bounds.Group)}
}

// Sharing says which barriers a kernel has. Only those can pass on what one work-item has acquired.
type Sharing struct{ InWavefront, InGroup bool }

// acquire makes a work-item know a node from now on.
func (t *Thread) acquire(by *WorkItem, news ID, sharing Sharing) (learnt bool) {
	state := by.State
	before := state.acquired
	t.learn(&state.acquired, news, by)
	if state.acquired == before {
		return false
	}
	for _, kind := range by.FenceKinds {
		if by.Fences[kind].Item >= state.acquiredUntil {
			state.atFence[kind] = before.node()
		}
	}
	state.acquiredUntil = by.Now + 1
	if sharing.InWavefront || sharing.InGroup {
		wavefront, group := t.directory.lastEpochs(by.Item)
		if sharing.InWavefront {
			t.share(wavefront, by.Bounds.Wavefront, by.Now, news)
		}
		if sharing.InGroup {
			t.share(group, by.Bounds.Group, by.Now, news)
		}
	}
	return true
}

// acquiredAtFence returns what a work-item had acquired itself at its last release fence of some kind.
func (w *WorkItem) acquiredAtFence(kind FenceKind) ID {
	if w.Fences[kind].Item >= w.State.acquiredUntil {
		return w.State.acquired.node()
	}
	return w.State.atFence[kind]
}
