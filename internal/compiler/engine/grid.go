package engine

import "cmp"

// A Grid is the index space of a launch. Unused dimensions have offset 0 and sizes 1.
type Grid struct {
	Dimensions            int
	Offset, Global, Local [3]uint64
}

// Groups returns the number of work-groups in each dimension.
func (g *Grid) Groups() (groups [3]uint64) {
	for d := range groups {
		groups[d] = (g.Global[d] + g.Local[d] - 1) / g.Local[d]
	}
	return groups
}

// HasPartialGroups reports whether the last groups stick out of the grid in some dimension.
func (g *Grid) HasPartialGroups() bool {
	for d, size := range g.Local {
		if size > 0 && g.Global[d]%size != 0 {
			return true
		}
	}
	return false
}

// GroupCount returns the number of work-groups.
func (g *Grid) GroupCount() uint64 { return Volume(g.Groups()) }

// GroupSize returns the number of work-items in a group.
func (g *Grid) GroupSize() uint64 { return Volume(g.Local) }

// Volume returns the number of points in a box.
func Volume(box [3]uint64) uint64 { return box[0] * box[1] * box[2] }

// Coordinates returns the point of a box that has the given number. Dimension 0 varies fastest.
func Coordinates(number uint64, box [3]uint64) [3]uint64 {
	return [3]uint64{number % box[0], number / box[0] % box[1], number / (box[0] * box[1])}
}

// An Item is a work-item: the number of its group in the grid, and its own in that group.
type Item struct{ Group, Local uint64 }

// Compare orders work-items by group, then within the group.
func (i Item) Compare(other Item) int {
	return cmp.Or(cmp.Compare(i.Group, other.Group), cmp.Compare(i.Local, other.Local))
}

// Number returns the work-item's place in that order, among all those of a grid whose groups have the given size.
func (i Item) Number(groupSize uint64) uint64 { return i.Group*groupSize + i.Local }
