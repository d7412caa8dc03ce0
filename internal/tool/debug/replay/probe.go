package replay

import (
	"cmp"
	"slices"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/kernel"
)

// The topics of the notices that a Probe adds.
var (
	// ProbeTopic says that something has happened in the group.
	ProbeTopic = ir.NewTopic[struct{}]("probe")
	// CountTopic says how often a work-item has hit a breakpoint or a watchpoint.
	CountTopic = ir.NewTopic[countArgs]("probe-count")
)

type countArgs struct{ Point, Hits int64 }

// A Probe finds, at full speed, the groups in which something happens.
type Probe struct {
	// Key tells probes apart.
	Key string
	// Insert adds the notices to a copy of the checked kernel, which has its marks. It reports whether they depend on
	// the order of the groups, which then run on one thread.
	Insert func(*ir.Function) (serial bool)
}

func (s *Starter) withProbe(b *kernel.Build, probe *Probe) (*kernel.Build, error) {
	if s.serialProbes == nil {
		s.serialProbes = map[string]bool{}
	}
	return b.Edited(probe.Key, func(f *ir.Function) { s.serialProbes[probe.Key] = probe.Insert(f) })
}

// Sightings are what a probe has seen. Both lists are in the order of the groups.
type Sightings struct {
	Groups []uint64 // those with a notice of ProbeTopic
	Counts []Count  // a group may have several for one point
}

// A Count is a number of hits of one point in one group.
type Count struct {
	Point       int
	Group, Hits uint64
}

// AllGroups returns the groups in which the probe has seen anything. They may be out of order, and repeated.
func (s Sightings) AllGroups() []uint64 {
	groups := slices.Clone(s.Groups)
	for _, count := range s.Counts {
		groups = append(groups, count.Group)
	}
	return groups
}

// probeListeners gathers the sightings of each thread apart, as a probe may be in a hot loop.
type probeListeners struct {
	mutex   sync.Mutex
	threads []*Sightings
}

func (l *probeListeners) add() kernel.Listener {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.threads = append(l.threads, new(Sightings))
	return l.threads[len(l.threads)-1].listen
}

func (s *Sightings) listen(notify *ir.Value, item engine.Item, args []uint64) bool {
	switch notify.Notice().Topic {
	case ProbeTopic.Topic:
		if n := len(s.Groups); n == 0 || s.Groups[n-1] != item.Group {
			s.Groups = append(s.Groups, item.Group)
		}
	case CountTopic.Topic:
		counted := CountTopic.Args(args)
		point := int(counted.Point)
		if n := len(s.Counts); n == 0 || s.Counts[n-1].Group != item.Group || s.Counts[n-1].Point != point {
			s.Counts = append(s.Counts, Count{Point: point, Group: item.Group})
		}
		s.Counts[len(s.Counts)-1].Hits += uint64(counted.Hits)
	default:
		return false
	}
	return true
}

// sightings joins those of the threads, which must have ended.
func (l *probeListeners) sightings() (all Sightings) {
	for _, thread := range l.threads {
		all.Groups = append(all.Groups, thread.Groups...)
		all.Counts = append(all.Counts, thread.Counts...)
	}
	slices.Sort(all.Groups)
	all.Groups = slices.Compact(all.Groups)
	slices.SortFunc(all.Counts, func(a, b Count) int { return cmp.Compare(a.Group, b.Group) })
	return all
}
