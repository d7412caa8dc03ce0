package check

import "slices"

// A slab hands out zero values, and takes them all back at once. That spares the collector a few for each group of a launch.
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
