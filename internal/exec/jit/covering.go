package jit

import (
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/exec/jit/simd"
)

// A covering is a small set of windows that contains every element which the lanes access for the members of a run.
// A window is a stretch of consecutive elements, which one vector load or store moves. Shuffles then bring each
// element to or from its lane. That is far cheaper than a gather or a scatter.
//
// For example, four lanes that read a[2*id] use the elements 0, 2, 4 and 6. Two windows of length 4 cover those:
// one that starts at element 0 serves lanes 0 and 1, and one that starts at element 3 serves lanes 2 and 3.
// No window extends past the first or the last element in use, as the object may end there.
type covering struct {
	length  int // of each window, in elements
	windows []window
	// shared says that some element belongs to several lanes or members.
	shared bool
	// fields is set if the windows hold one whole record for each lane, in order, as in an array of float4.
	// It has the index of each member in the record. One transposition then does the work of all shuffles.
	fields []int
}

type window struct {
	// start counts elements from the one that the first lane accesses for the first member.
	start int64
	// indices has, for each member and lane, the index of its element in this window, or -1.
	indices [][]int
}

const (
	// maxWindows is the most windows for each member, on average, that are still faster than a gather.
	maxWindows = 4
	// maxGap is the most unused elements in a row within a window.
	maxGap = 7
)

// cover returns a covering for elements of the given size, or nil if they lie too far apart.
// The offsets of the lanes and the distances of the members are in bytes.
func cover(lanes int, offsets simd.Offsets, distances []int64, size int64) *covering {
	positions := make([][]int64, len(distances)) // in elements, by member and lane
	for member, distance := range distances {
		for lane := range lanes {
			if offsets.At(lane)%size != 0 {
				return nil
			}
			positions[member] = append(positions[member], (offsets.At(lane)+distance)/size)
		}
	}
	used := slices.Compact(slices.Sorted(slices.Values(slices.Concat(positions...))))
	c := &covering{length: lanes, shared: len(used) < lanes*len(distances), fields: recordFields(positions, used[0])}

	// The length is a power of two, and no window may be longer than the shortest cluster.
	clusters := cluster(used)
	for _, elements := range clusters {
		extent := uint64(elements[len(elements)-1] - elements[0] + 1)
		c.length = min(c.length, 1<<(bits.Len64(extent)-1))
	}
	for _, elements := range clusters {
		last := elements[len(elements)-1]
		for len(elements) > 0 {
			start := min(elements[0], last+1-int64(c.length))
			end := start + int64(c.length)
			c.windows = append(c.windows, newWindow(positions, start, elements[0], end))
			covered, _ := slices.BinarySearch(elements, end)
			elements = elements[covered:]
		}
	}
	if c.fields == nil && (len(c.windows) > maxWindows*len(distances) || slices.Max(c.windowsByMember()) > 2*maxWindows) {
		return nil
	}
	return c
}

// recordFields returns the value of covering.fields. The number of members must be a power of two.
func recordFields(positions [][]int64, first int64) (fields []int) {
	width := int64(len(positions))
	if width < longRun || width&(width-1) != 0 || len(positions[0]) == 1 {
		return nil
	}
	for _, lanes := range positions {
		field := lanes[0] - first
		for lane, position := range lanes {
			if field >= width || position != lanes[0]+int64(lane)*width {
				return nil
			}
		}
		fields = append(fields, int(field))
	}
	return fields
}

// cluster cuts sorted positions wherever more than maxGap elements are unused.
func cluster(sorted []int64) (clusters [][]int64) {
	from := 0
	for i := range sorted {
		if i == len(sorted)-1 || uint64(sorted[i+1]-sorted[i]) > maxGap+1 {
			clusters = append(clusters, sorted[from:i+1])
			from = i + 1
		}
	}
	return clusters
}

// newWindow returns the window at start that serves the positions from first up to end.
func newWindow(positions [][]int64, start, first, end int64) window {
	w := window{start: start}
	for _, lanes := range positions {
		indices := slices.Repeat([]int{-1}, len(lanes))
		for lane, position := range lanes {
			if first <= position && position < end {
				indices[lane] = int(position - start)
			}
		}
		w.indices = append(w.indices, indices)
	}
	return w
}

func (w *window) serves(member int) bool { return slices.Max(w.indices[member]) >= 0 }

// windowsByMember returns how many windows serve each member.
func (c *covering) windowsByMember() []int {
	counts := make([]int, len(c.windows[0].indices))
	for _, w := range c.windows {
		for member := range counts {
			if w.serves(member) {
				counts[member]++
			}
		}
	}
	return counts
}

// span returns the number of elements from the first window's start to the last one's end.
func (c *covering) span() uint64 {
	return uint64(c.windows[len(c.windows)-1].start-c.windows[0].start) + uint64(c.length)
}

// owners returns, for each element of a window, the lane that accesses it for one of the given members, or -1.
// If several lanes do so for a member, the highest counts, as its write comes last.
func (c *covering) owners(w *window, members ...int) []int {
	owners := slices.Repeat([]int{-1}, c.length)
	for _, member := range members {
		for lane, index := range w.indices[member] {
			if index >= 0 {
				owners[index] = lane
			}
		}
	}
	return owners
}

// String gives the length of the windows and their starts, as in "4 elements at [0 3]".
func (c *covering) String() string {
	var starts []int64
	for _, w := range c.windows {
		starts = append(starts, w.start)
	}
	text := fmt.Sprintf("%d elements at %v", c.length, starts)
	if c.shared {
		text += ", shared"
	}
	if c.fields != nil {
		text += ", transposed"
	}
	return text
}
