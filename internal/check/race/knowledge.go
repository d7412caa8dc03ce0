package race

import (
	"cmp"
	"slices"
	"sync/atomic"
)

// Vector clocks would grow with the square of the work-items that draw a ticket from one counter. So each atomic
// location is a channel that numbers its releases, and a work-item knows how many of each channel's it has acquired.
// What it knows at second hand is worked out only when asked for, as along a chain of groups
// that would be quadratic too.

// A channel is the releases to one atomic location.
type channel struct {
	length  atomic.Int64
	byFence atomic.Bool // some release was a fence and a relaxed write
	// sources has what its releasers knew of each other channel, in order.
	sources map[*channel][]link
}

// A link says that a channel's release number index was made knowing so many of another's.
type link struct{ index, known int64 }

// A prefix is the first releases of a channel.
type prefix struct {
	channel *channel
	length  int64
}

// inherit records what the releaser of the next release knows, and reports whether any of it is new.
func (c *channel) inherit(known []prefix) (news bool) {
	for _, p := range known {
		links := c.sources[p.channel]
		if p.channel == c || len(links) > 0 && links[len(links)-1].known >= p.length {
			continue
		}
		if c.sources == nil {
			c.sources = map[*channel][]link{}
		}
		c.sources[p.channel] = append(links, link{c.length.Load(), p.length})
		news = true
	}
	return news
}

// maxRecent bounds the work of a release.
const maxRecent = 8

// knowledge is the releases that somebody has acquired at first hand.
type knowledge struct {
	// recent implies all of it: when it is full, one release to a channel of its own takes its place.
	recent []prefix
	older  map[*channel]int64
}

// of returns how many of a channel's releases are known.
func (k *knowledge) of(c *channel) int64 {
	for _, p := range k.recent {
		if p.channel == c {
			return p.length
		}
	}
	return k.older[c]
}

// learn reports whether the prefix is news.
func (k *knowledge) learn(p prefix) bool {
	if p.length <= k.of(p.channel) {
		return false
	}
	if i := slices.IndexFunc(k.recent, func(old prefix) bool { return old.channel == p.channel }); i >= 0 {
		k.recent[i] = p
		return true
	}
	if len(k.recent) == maxRecent {
		k.summarise()
	}
	k.recent = append(k.recent, p)
	return true
}

// summarise replaces the recent prefixes by one release, to a new channel, that implies them all.
func (k *knowledge) summarise() {
	summary := &channel{}
	summary.inherit(k.recent)
	if k.older == nil {
		k.older = map[*channel]int64{}
	}
	for _, p := range k.recent {
		k.older[p.channel] = p.length
	}
	k.recent = append(k.recent[:0], prefix{summary, 1})
}

// A closure is knowledge with all that it implies.
type closure map[*channel]int64

func (c closure) learn(k *knowledge) {
	for work := slices.Clone(k.recent); len(work) > 0; {
		p := work[len(work)-1]
		work = work[:len(work)-1]
		if p.length <= c[p.channel] {
			continue
		}
		c[p.channel] = p.length
		for source, links := range p.channel.sources {
			n, _ := slices.BinarySearchFunc(links, p.length, func(l link, length int64) int {
				return cmp.Compare(l.index, length)
			})
			if n > 0 {
				work = append(work, prefix{source, links[n-1].known})
			}
		}
	}
}
