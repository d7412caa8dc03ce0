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
	Bytes Bytes
}

// A Race is an earlier access that conflicts with a new one, and the first bytes that they share.
type Race[Who any] struct {
	With  Access[Who]
	Bytes memory.Range
}

// maxAccesses bounds a history. Beyond it the oldest access is forgotten.
const maxAccesses = 256

// A History holds the accesses to one block of memory with which a later command could still race.
// The zero value is ready for use.
type History[Who any] struct {
	accesses []Access[Who]
}

// Add records an access by a command that follows those in before, and returns its races.
// Every command that is still to come follows those in settled.
func (h *History[Who]) Add(access Access[Who], before, settled Clock) (races []Race[Who]) {
	if len(access.Bytes) == 0 {
		return nil
	}
	h.accesses = slices.DeleteFunc(h.accesses, func(old Access[Who]) bool {
		if before.Covers(old.Stamp) {
			// The new access follows the old one. If it also covers it, then any later access that would race with
			// the old one races with the new one too, so the old one can be forgotten.
			replaced := (access.Write || !old.Write) && access.Bytes.Contains(old.Bytes)
			return replaced || settled.Covers(old.Stamp)
		}
		if access.Write || old.Write {
			if common, found := access.Bytes.Common(old.Bytes); found {
				races = append(races, Race[Who]{old, common})
			}
		}
		return false
	})
	h.Insert(access)
	return races
}

// Insert records an access that is known to race with none of those in the history. It may be older than they are.
func (h *History[Who]) Insert(access Access[Who]) {
	if len(h.accesses) == maxAccesses {
		h.accesses = slices.Delete(h.accesses, 0, 1)
	}
	h.accesses = append(h.accesses, access)
}

// MayRace reports whether a command that follows those in before would have a race if it touched all of a range.
func (h *History[Who]) MayRace(bytes memory.Range, write bool, before Clock) bool {
	return slices.ContainsFunc(h.accesses, func(old Access[Who]) bool {
		if before.Covers(old.Stamp) || !write && !old.Write {
			return false
		}
		_, found := old.Bytes.Common(Bytes{bytes})
		return found
	})
}
