package jit

import (
	"math/bits"
	"slices"

	"clinic/internal/exec/jit/simd"
)

// A covering reaches the elements that a run accesses at constant offsets through a few
// stretches of consecutive memory, which is far cheaper than a gather or a scatter.
type covering struct {
	length  int // of each window, in elements
	windows []window
	// shared says that some element belongs to several lanes or members.
	shared bool
	// columns is set if the windows hold one whole record for each lane, in order. It has each member's place in the record.
	columns []int
}

type window struct {
	start int64 // in elements
	// cells has, for each member and lane, the index of its element in this window, or -1.
	cells [][]int
}

const (
	// maxWindows is the most windows for a member that still beat a gather.
	maxWindows = 4
	// maxGap is the most unused elements within a window.
	maxGap = 7
)

// cover returns nil if the elements lie too far apart. A window never extends past the first or the last.
func cover(lanes int, offsets simd.Offsets, distances []int64, size int64) *covering {
	positions := make([][]int64, len(distances))
	for member, distance := range distances {
		for lane := range lanes {
			if offsets.At(lane)%size != 0 {
				return nil
			}
			positions[member] = append(positions[member], (offsets.At(lane)+distance)/size)
		}
	}
	used := slices.Compact(slices.Sorted(slices.Values(slices.Concat(positions...))))
	clusters := cluster(used)
	c := &covering{length: lanes, shared: len(used) < lanes*len(distances)}
	for _, elements := range clusters {
		c.length = min(c.length, 1<<(bits.Len64(uint64(elements[len(elements)-1]-elements[0]+1))-1))
	}
	for _, elements := range clusters {
		last := elements[len(elements)-1]
		for len(elements) > 0 {
			start := min(elements[0], last+1-int64(c.length))
			c.windows = append(c.windows, newWindow(positions, start, elements[0], start+int64(c.length)))
			covered, _ := slices.BinarySearch(elements, start+int64(c.length))
			elements = elements[covered:]
		}
	}
	c.columns = columns(positions, used[0])
	if c.columns == nil && (len(c.windows) > maxWindows*len(distances) || slices.Max(c.windowsByMember()) > 2*maxWindows) {
		return nil
	}
	return c
}

// columns returns nil unless the positions form a matrix whose rows are the lanes, and whose width is a power of two.
func columns(positions [][]int64, first int64) (columns []int) {
	width := int64(len(positions))
	if width < longRun || width&(width-1) != 0 || len(positions[0]) == 1 {
		return nil
	}
	for _, lanes := range positions {
		column := lanes[0] - first
		for lane, position := range lanes {
			if column >= width || position != lanes[0]+int64(lane)*width {
				return nil
			}
		}
		columns = append(columns, int(column))
	}
	return columns
}

func cluster(sorted []int64) (clusters [][]int64) {
	from := 0
	for i := range sorted {
		if i == len(sorted)-1 || uint64(sorted[i+1]-sorted[i]) > maxGap+1 {
			clusters, from = append(clusters, sorted[from:i+1]), i+1
		}
	}
	return clusters
}

// newWindow returns the window at start that serves the positions from first up to end.
func newWindow(positions [][]int64, start, first, end int64) window {
	w := window{start: start}
	for _, lanes := range positions {
		cells := slices.Repeat([]int{-1}, len(lanes))
		for lane, position := range lanes {
			if first <= position && position < end {
				cells[lane] = int(position - start)
			}
		}
		w.cells = append(w.cells, cells)
	}
	return w
}

func (w *window) serves(member int) bool { return slices.Max(w.cells[member]) >= 0 }

func (c *covering) windowsByMember() []int {
	counts := make([]int, len(c.windows[0].cells))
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

// owners returns the lane that each element of a window belongs to, or -1. The highest of several wins.
func (c *covering) owners(w *window, members ...int) []int {
	owners := slices.Repeat([]int{-1}, c.length)
	for _, member := range members {
		for lane, cell := range w.cells[member] {
			if cell >= 0 {
				owners[cell] = lane
			}
		}
	}
	return owners
}
