package order

import (
	"slices"

	"clinic/internal/core/memory"
)

// An Access is what one command read or wrote in one block of memory. Who describes the command.
type Access[Who any] struct {
	Who   Who
	Stamp Stamp
	Write bool
	Bytes memory.Set
}

// A Race is an earlier access that conflicts with a new one, and the first bytes that they share.
type Race[Who any] struct {
	With  Access[Who]
	Bytes memory.Range
}

// maxAccesses is how many accesses a history surely remembers. The older ones are forgotten in batches.
const maxAccesses, forgottenAtOnce = 256, 32

// A History holds the accesses to one block of memory with which a later command could still race.
// The zero value is ready for use.
type History[Who any] struct {
	// The two slices match. Most old accesses are ruled out by their summaries, which are quick to scan.
	summaries []summary
	accesses  []*Access[Who]
}

type summary struct {
	stamp  Stamp
	extent memory.Range
	write  bool
}

// Add records an access by a command that follows those in before, and returns its races.
// Every command that is still to come follows those in settled.
func (h *History[Who]) Add(access Access[Who], before, settled Clock) (races []Race[Who]) {
	if len(access.Bytes) == 0 {
		return nil
	}
	extent := access.Bytes.Extent()
	kept := 0
	for i := range h.summaries {
		old := &h.summaries[i]
		switch {
		case settled.Covers(old.stamp) && before.Covers(old.stamp):
			continue
		case !old.extent.Overlaps(extent):
		case before.Covers(old.stamp):
			// The new access follows the old one. If it also covers it, then any later access that would race with
			// the old one races with the new one too, so the old one can be forgotten.
			if (access.Write || !old.write) && access.Bytes.Contains(h.accesses[i].Bytes) {
				continue
			}
		case access.Write || old.write:
			if common, found := access.Bytes.Common(h.accesses[i].Bytes); found {
				races = append(races, Race[Who]{*h.accesses[i], common})
			}
		}
		if kept < i {
			h.summaries[kept] = *old
			h.accesses[kept] = h.accesses[i]
		}
		kept++
	}
	h.forget(kept, len(h.summaries))
	h.Insert(access)
	return races
}

func (h *History[Who]) forget(first, end int) {
	h.summaries = slices.Delete(h.summaries, first, end)
	h.accesses = slices.Delete(h.accesses, first, end)
}

// Insert records an access that is known to race with none of those in the history. It may be older than they are,
// and must have some bytes.
func (h *History[Who]) Insert(access Access[Who]) {
	if len(h.accesses) == maxAccesses+forgottenAtOnce {
		h.forget(0, forgottenAtOnce)
	}
	h.summaries = append(h.summaries, summary{access.Stamp, access.Bytes.Extent(), access.Write})
	h.accesses = append(h.accesses, &access)
}

// MayRace reports whether a command that follows those in before could have a race if it touched a range.
func (h *History[Who]) MayRace(bytes memory.Range, write bool, before Clock) bool {
	return slices.ContainsFunc(h.summaries, func(old summary) bool {
		return (write || old.write) && old.extent.Overlaps(bytes) && !before.Covers(old.stamp)
	})
}
