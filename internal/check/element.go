package check

import (
	"fmt"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// An Indexing is the way in which a kernel's source counts the parts of an object.
type Indexing struct {
	// Element is the size of what the last index counts, or 0 if the user counts bytes.
	Element uint64
	// Inner has the lengths of all dimensions but the first. It is empty for a plain array.
	Inner []uint64
}

// IndexingOf returns the indexing of an array of some type, which may be an array itself.
func IndexingOf(part *ir.DataType) (x Indexing) {
	for part.Kind == ir.ArrayData && part.Element != nil && part.Count > 0 {
		x.Inner = append(x.Inner, part.Count)
		part = part.Element
	}
	if part.Size == 0 {
		return Indexing{}
	}
	x.Element = part.Size
	return x
}

// Indexing returns how the source indexes the object.
func (s Subject) Indexing() Indexing {
	switch {
	case s.ElementSize() == 0:
		return Indexing{}
	case s.Param == nil && s.Type.Element != nil: // the type is that of the whole variable
		return IndexingOf(s.Type.Element)
	}
	return IndexingOf(s.Type)
}

// Unit returns "element" or "byte".
func (x Indexing) Unit() string {
	if x.Element == 0 {
		return "byte"
	}
	return "element"
}

// Name names what lies at an offset: "byte 28", "element 7" or "element [1][3]".
func (x Indexing) Name(offset int64) string { return x.Unit() + " " + x.Index(offset) }

// Index is Name without the unit. Only the first of several indices can be out of its range.
func (x Indexing) Index(offset int64) string {
	if len(x.Inner) == 0 {
		return fmt.Sprint(ElementAt(offset, max(x.Element, 1)))
	}
	size := x.Element
	for _, length := range x.Inner {
		size *= length
	}
	var indices strings.Builder
	for dimension := 0; ; dimension++ {
		index := ElementAt(offset, size)
		fmt.Fprintf(&indices, "[%d]", index)
		if dimension == len(x.Inner) {
			return indices.String()
		}
		offset -= index * int64(size)
		size /= x.Inner[dimension]
	}
}

// RowAndColumn returns a clause such as "; in 75 rows of 100 elements, that is row 75, column 0", if a two-dimensional
// launch seems to keep a matrix in a plain array. Otherwise it returns nothing.
//
// The length of a row is nowhere declared. It is taken to be about the grid's size in one dimension, which may have
// been rounded up to whole groups. Such a length must divide the array, and put the element next to the work-item's
// own.
func (info *LaunchInfo) RowAndColumn(s Subject, offset int64, item engine.Item) string {
	grid := info.Grid
	x := s.Indexing()
	if x.Element == 0 || len(x.Inner) > 0 || grid.Global[0] < 2 || grid.Global[1] < 2 || grid.Global[2] > 1 {
		return ""
	}
	count := int64(s.Size / x.Element)
	index := ElementAt(offset, x.Element)
	id := info.WorkItem(item).Global
	var best matrixPlace
	ambiguous := false
	for across := range 2 { // the dimension that runs along a row
		size := int64(grid.Global[across])
		for width := max(size-int64(grid.Local[across])+1, 2); width <= size+2*maxNeighbour; width++ {
			place, near := placeNear(index, width, int64(id[1-across]), int64(id[across]))
			switch {
			case !near || count%width != 0 || count/width < 2:
			case best.width == 0 || place.distance < best.distance:
				best = place
				ambiguous = false
			case place.distance == best.distance && place.width != best.width:
				ambiguous = true
			}
		}
	}
	if best.width == 0 || ambiguous {
		return ""
	}
	rows := finding.Plural(int(count/best.width), "row")
	return fmt.Sprintf("; in %s of %d elements, that is row %d, column %d", rows, best.width, best.row, best.column)
}

// maxNeighbour is how many rows and columns an element may be from a work-item's own, as it is in a stencil.
const maxNeighbour = 2

// A matrixPlace is an element in a matrix with rows of some width. Its column may lie outside the row.
type matrixPlace struct {
	width, row, column int64
	distance           int64 // from the work-item's own element, in rows and columns
}

// placeNear returns the place of an index that is nearest to a work-item's own row and column, if any is near.
func placeNear(index, width, ownRow, ownColumn int64) (nearest matrixPlace, near bool) {
	for row := ownRow - maxNeighbour; row <= ownRow+maxNeighbour; row++ {
		column := index - row*width
		aside := max(column-ownColumn, ownColumn-column)
		distance := aside + max(row-ownRow, ownRow-row)
		if 0 <= aside && aside <= maxNeighbour && (!near || distance < nearest.distance) {
			nearest = matrixPlace{width, row, column, distance}
			near = true
		}
	}
	return nearest, near
}
