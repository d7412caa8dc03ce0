// Package order decides which commands a program has ordered, and finds those that race.
//
// It uses vector clocks over chains (Raychev, Vechev and Sridharan, "Effective Race Detection for
// Event-Driven Programs", 2013). A chain is a sequence of commands each of which happens before the
// next, whatever their queues. A program with one in-order queue needs one chain, and no program
// needs more than it has unordered commands at once.
package order

import "slices"

// A Stamp identifies a command that has run.
type Stamp struct {
	chain int
	time  uint64
}

// A Clock is a set of commands which, with each command, also holds all that happen before it. It is stored as one
// number for each chain: the time of the chain's last command in the set.
type Clock []uint64

// Covers reports whether the command is in the set.
func (c Clock) Covers(s Stamp) bool { return s.chain < len(c) && s.time <= c[s.chain] }

// CoversAll reports whether all commands of another set are in this one.
func (c Clock) CoversAll(other Clock) bool {
	for chain, time := range other {
		if time > 0 && !c.Covers(Stamp{chain, time}) {
			return false
		}
	}
	return true
}

// Add adds a command, and those before it in its chain.
func (c *Clock) Add(s Stamp) {
	for len(*c) <= s.chain {
		*c = append(*c, 0)
	}
	(*c)[s.chain] = max((*c)[s.chain], s.time)
}

// Join adds the commands of another set.
func (c *Clock) Join(other Clock) {
	for chain, time := range other {
		if chain == len(*c) {
			*c = append(*c, other[chain:]...)
			return
		}
		(*c)[chain] = max((*c)[chain], time)
	}
}

// maxChains bounds the size of clocks. If a command would need one more chain, it is added to the chain that has been
// idle for longest, as if it were ordered after that. This can hide a race, but never invents one.
const maxChains = 256

// A Timeline stamps commands, in an order in which they could run. The zero value is ready for use.
type Timeline struct {
	ends Clock // of each chain
	now  uint64
}

// Stamp takes the set of all that happens before a command, and adds the command to it.
func (t *Timeline) Stamp(before *Clock) Stamp {
	t.now++
	chain := t.chainAfter(*before)
	t.ends[chain] = t.now
	stamp := Stamp{chain, t.now}
	before.Add(stamp)
	return stamp
}

// chainAfter returns a chain that a command can extend, as it follows the end of that chain, or else a new chain.
func (t *Timeline) chainAfter(before Clock) int {
	for chain, time := range before {
		if time == t.ends[chain] {
			return chain
		}
	}
	if len(t.ends) == maxChains {
		return slices.Index(t.ends, slices.Min(t.ends))
	}
	t.ends = append(t.ends, 0)
	return len(t.ends) - 1
}
