package race

import "slices"

// A slab hands out zero values, and takes them all back at once.
// That spares the garbage collector a few objects for each group of a launch.
type slab[T any] struct {
	chunks []*[slabChunk]T
	taken  int
}

const slabChunk = 64

func (s *slab[T]) take() *T {
	if s.taken == len(s.chunks)*slabChunk {
		s.chunks = append(s.chunks, new([slabChunk]T))
	}
	value := &s.chunks[s.taken/slabChunk][s.taken%slabChunk]
	s.taken++
	return value
}

// emptied returns a slab with the memory that this one has used.
func (s *slab[T]) emptied() slab[T] {
	used := slices.Clone(s.chunks[:(s.taken+slabChunk-1)/slabChunk])
	for _, chunk := range used {
		clear(chunk[:])
	}
	return slab[T]{chunks: used}
}

// A table is a map whose memory can serve the next launch.
type table[T any] struct {
	entries map[uint64]*T
	most    int // entries that it has had
}

// entry returns the value for a key, which it makes if need be.
func (t *table[T]) entry(key uint64, create func() *T) *T {
	value := t.entries[key]
	if value == nil {
		if t.entries == nil {
			t.entries = map[uint64]*T{}
		}
		value = create()
		t.entries[key] = value
	}
	return value
}

// emptied returns an empty table with the same memory. It gives up a map that was mostly unused,
// or each small launch after a large one would have to clear all of it.
func (t *table[T]) emptied() table[T] {
	most := max(t.most, len(t.entries))
	if len(t.entries) < most/4 {
		return table[T]{}
	}
	clear(t.entries)
	return table[T]{t.entries, most}
}
