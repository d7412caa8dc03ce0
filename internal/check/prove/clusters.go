package prove

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
)

// An unrolled kernel has hundreds of accesses whose offsets differ only in a constant, which is too many to compare in
// pairs. They are therefore compared in clusters. A cluster has one form that holds the offsets of all its members:
// a[i], a[i + n] and a[i + 2*n] become a[i + n*k], for some k from 0 to 2. If the forms of two clusters cannot be
// equal, no two members overlap. Otherwise the larger cluster is split in halves, down to single accesses.

// A cluster is one access, or the members of two smaller clusters. All are of one kind.
type cluster struct {
	// candidate is any of the members, but with the phases of them all.
	candidate
	size   int
	halves [2]*cluster // nil for a single access

	// ids holds the ids of the work-items that may run any member.
	ids idBounds
	// byGlobalIDs and byGroups each hold the offsets of all members. The second has no global ids; see inGroups.
	byGlobalIDs, byGroups spread
	// offsets holds them too, which may say more than a form with a modulus.
	offsets interval
	// anywhere says that the object or the offset of some member is unknown.
	anywhere bool

	// meetsOther says that each member may overlap another access, so that there is no more to find out.
	meetsOther bool
	// meetsItself says that two work-items may make the single access at one place.
	meetsItself bool
}

// A spread is a form plus a multiple of step, from 0 to steps times.
type spread struct {
	form
	step, steps int64
}

// whole returns the spread as one form.
func (s spread) whole() form {
	if s.steps == 0 {
		return s.form
	}
	return form{s.constant, append(slices.Clip(s.terms), term{factor: s.step, hi: s.steps}), s.modulus}
}

// union returns a spread that holds both. If their terms are not alike, it knows only their bounds.
func (s spread) union(other spread) spread {
	if compareTerms(s.terms, other.terms) != 0 {
		if s.modulus != 0 || other.modulus != 0 {
			return spread{form: form{modulus: 1}}
		}
		x, y := s.whole(), other.whole()
		least := min(x.least(), y.least())
		return spread{form{constant: least}, 1, max(x.greatest(), y.greatest()) - least}
	}
	modulus := commonDivisor(s.modulus, other.modulus)
	union := spread{form: form{min(s.constant, other.constant), slices.Clone(s.terms), modulus}}
	for i, theirs := range other.terms {
		own := &union.terms[i]
		own.lo = min(own.lo, theirs.lo)
		own.hi = max(own.hi, theirs.hi)
		if own.value != theirs.value {
			own.value = nil
		}
		own.counter = nil
	}
	distance := max(s.constant, other.constant) - union.constant
	union.step = commonDivisor(commonDivisor(s.step, other.step), distance)
	if union.step > 0 {
		last := max(s.constant+s.step*s.steps, other.constant+other.step*other.steps)
		union.steps = (last - union.constant) / union.step
	}
	return union
}

// compareTerms orders lists of terms by their ids and factors. Lists that agree in those are called alike.
func compareTerms(x, y []term) int {
	return slices.CompareFunc(x, y, func(p, q term) int {
		return cmp.Or(cmp.Compare(p.factor, q.factor), p.id.compare(q.id))
	})
}

// single returns the cluster of one access.
func (a *launchAnalysis) single(access *candidate) *cluster {
	c := &cluster{candidate: *access, size: 1, anywhere: true}
	if access.Args[0].Op != ir.Const {
		return c
	}
	// The offset in a buffer that overlaps others counts from the start of the memory that they share.
	start := a.launch.Objects[access.Args[0].Int].Fields[ir.FieldStart]
	offset := a.formOf(access.Args[1], access.Block)
	offset.constant += int64(start)
	if !offset.scalable(1) {
		return c
	}
	c.anywhere = false
	c.offsets = anyOf(ir.I64)
	if start == 0 {
		c.offsets = a.at(access.Args[1], access.Block, 0)
	}
	c.ids = a.idBoundsIn(access.Block)
	c.byGlobalIDs.form = offset
	c.byGroups.form = a.inGroups(offset, access.Block)
	return c
}

// gather returns the cluster of some single accesses. It changes their order.
func gather(singles []*cluster) *cluster {
	slices.SortFunc(singles, func(x, y *cluster) int {
		p, q := &x.byGlobalIDs, &y.byGlobalIDs
		return cmp.Or(comparePhases(x, y), compareTerms(p.terms, q.terms), cmp.Compare(p.constant, q.constant))
	})
	return gatherSorted(singles)
}

func comparePhases(x, y *cluster) int {
	return slices.CompareFunc(x.phases[:], y.phases[:], slices.Compare)
}

func gatherSorted(singles []*cluster) *cluster {
	if len(singles) == 1 {
		return singles[0]
	}
	at := widestGap(singles)
	x, y := gatherSorted(singles[:at]), gatherSorted(singles[at:])
	c := &cluster{candidate: x.candidate, size: len(singles), halves: [2]*cluster{x, y}}
	for flag, own := range c.phases {
		if theirs := y.phases[flag]; !slices.Equal(own, theirs) {
			all := slices.Concat(own, theirs)
			slices.Sort(all)
			c.phases[flag] = slices.Compact(all)
		}
	}
	c.anywhere = x.anywhere || y.anywhere
	if !c.anywhere {
		c.offsets = x.offsets.union(y.offsets)
		c.ids = x.ids.union(y.ids)
		c.byGlobalIDs = x.byGlobalIDs.union(y.byGlobalIDs)
		c.byGroups = x.byGroups.union(y.byGroups)
	}
	return c
}

// widestGap returns where to split some sorted accesses. That is where neighbours differ most, such as between the rows
// of a tile, but not so near an end that the halves would be very unequal.
func widestGap(singles []*cluster) int {
	gap := func(at int) int64 {
		before, after := &singles[at-1].byGlobalIDs, &singles[at].byGlobalIDs
		switch {
		case comparePhases(singles[at-1], singles[at]) != 0:
			return 8 * maxMagnitude
		case compareTerms(before.terms, after.terms) != 0:
			return 4 * maxMagnitude
		}
		return after.constant - before.constant
	}
	best := len(singles) / 2
	widest := gap(best)
	margin := max(len(singles)/4, 1)
	for at := margin; at <= len(singles)-margin; at++ {
		if width := gap(at); width > widest {
			best = at
			widest = width
		}
	}
	return best
}

// An overlapSearch finds out which accesses may overlap.
type overlapSearch struct {
	*launchAnalysis
	mayMeet func(x, y *candidate) bool
	// comparisons is how many more times two clusters may be compared. After that, they are taken to overlap.
	comparisons int
}

// These keep the time of a search proportional to the number of accesses, but let it try all pairs of a few.
const (
	comparisonsPerAccess = 128
	fewAccesses          = 512
)

// findOverlaps returns the cluster of each single access, which says what it may overlap. Only those pairs count of
// which mayMeet holds. That may look only at kinds and phases, and must hold all the more if there are more phases.
// An access that is part of no such pair, or that never runs, may be left out.
func (a *launchAnalysis) findOverlaps(accesses []*candidate, mayMeet func(x, y *candidate) bool) []*cluster {
	var kinds [][]*candidate
	indexes := map[int]int{}
	for _, access := range accesses {
		if !a.reached[access.Block.ID] {
			continue
		}
		if _, known := indexes[access.kind]; !known {
			indexes[access.kind] = len(kinds)
			kinds = append(kinds, nil)
		}
		i := indexes[access.kind]
		kinds[i] = append(kinds[i], access)
	}
	var singles []*cluster
	clusters := make([]*cluster, len(kinds))
	clusterOf := func(kind int) *cluster {
		if clusters[kind] == nil {
			first := len(singles)
			for _, access := range kinds[kind] {
				singles = append(singles, a.single(access))
			}
			clusters[kind] = gather(singles[first:])
		}
		return clusters[kind]
	}
	search := overlapSearch{a, mayMeet, comparisonsPerAccess * max(len(accesses), fewAccesses)}
	for i, x := range kinds {
		anywhen := *x[0]
		anywhen.ignoresBarriers = true
		for j, y := range kinds[:i+1] {
			if mayMeet(&anywhen, y[0]) {
				search.compare(clusterOf(i), clusterOf(j))
			}
		}
	}
	return singles
}

// compare marks the members of two clusters that may overlap a member of the other. They are the same, or disjoint.
func (s *overlapSearch) compare(x, y *cluster) {
	if x.meetsOther && y.meetsOther || !s.mayMeet(&x.candidate, &y.candidate) {
		return
	}
	if x.size < y.size {
		x, y = y, x
	}
	s.comparisons--
	exhausted := s.comparisons < 0
	switch {
	case !exhausted && !s.mayOverlap(x, y):
	case x == y && x.size == 1:
		x.meetsItself = true
	case exhausted || x.size == 1:
		x.markAll()
		y.markAll()
	case x == y:
		s.compare(x.halves[0], x.halves[0])
		s.compare(x.halves[1], x.halves[1])
		s.compare(x.halves[0], x.halves[1])
		x.learnFromHalves()
	default:
		s.compare(x.halves[0], y)
		s.compare(x.halves[1], y)
		x.learnFromHalves()
	}
}

func (c *cluster) endsBefore(other *cluster) bool {
	return c.offsets.hi < maxMagnitude && c.offsets.hi+int64(c.extent.Size) <= other.offsets.lo
}

func (c *cluster) learnFromHalves() { c.meetsOther = c.halves[0].meetsOther && c.halves[1].meetsOther }

// markAll records that each member may overlap another access.
func (c *cluster) markAll() {
	if c.size > 1 && !c.meetsOther {
		c.halves[0].markAll()
		c.halves[1].markAll()
	}
	c.meetsOther = true
}

// mayOverlap reports whether two different work-items may touch a common byte, with a member of each cluster.
func (a *launchAnalysis) mayOverlap(x, y *cluster) bool {
	if x.anywhere || y.anywhere || a.mayRaceWithinItem(x, y) {
		return true
	}
	if x.endsBefore(y) || y.endsBefore(x) {
		return false
	}
	// Either equation may rule the overlap out. Global ids tell any two work-items apart directly,
	// while group and local ids show what the work-items of one group have in common.
	return a.solvable(a.newEquation(x, y, x.byGlobalIDs.whole(), y.byGlobalIDs.whole())) &&
		a.solvable(a.newEquation(x, y, x.byGroups.whole(), y.byGroups.whole()))
}
