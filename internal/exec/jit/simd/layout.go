package simd

import (
	"math/bits"

	"clinic/internal/compiler/engine"
)

// A Layout says which work-items share a vector.
//
// A group is divided into tiles, which are boxes of work-items of one size. A vector holds one tile, or the same
// tile of several groups that lie side by side. Its lanes run through the tile's x, y and z, and then through the
// groups. For example, with 16 lanes a group of 8×8 has four tiles of 8×2, and takes four vectors.
type Layout struct {
	// Local is the size of a group.
	Local [3]uint64
	// Tile is the size of a tile, in powers of two. The lanes of a tile that lie outside the group are inactive.
	Tile [3]uint64
	// Groups is the number of groups in a vector, a power of two. It is above 1 only if a tile is as wide as a group.
	Groups uint64
}

// NewLayout returns the usual layout for a vector of at most the given number of lanes, a power of two.
// Up to maxGroups groups may share it.
func NewLayout(local [3]uint64, lanes, maxGroups uint64) Layout {
	l := Layout{Local: local, Tile: [3]uint64{1, 1, 1}, Groups: 1}
	room := func() uint64 { return lanes / uint64(l.Lanes()) }
	l.Tile[0] = min(lanes, roundUp(local[0]))
	// Further groups come before further rows, as their work-items continue the global ids, and so the addresses.
	l.Groups = min(room(), roundUp(maxGroups))
	l.Tile[1] = min(room(), roundUp(local[1]))
	l.Tile[2] = min(room(), roundUp(local[2]))
	return l.atLeastTwoLanes()
}

// NewWavefrontLayout returns the layout whose vectors are the wavefronts of a group, each of which holds work-items
// with consecutive numbers. It returns false if those are not tiles, as when one ends in the middle of the next row.
func NewWavefrontLayout(local [3]uint64, wavefront uint64) (Layout, bool) {
	l := Layout{Local: local, Tile: [3]uint64{1, 1, 1}, Groups: 1}
	room := wavefront            // the lanes that the dimensions so far leave to fill
	rows := engine.Volume(local) // the product of the dimensions that follow
	for d, size := range local {
		rows /= size
		if rows == 1 || size%room == 0 {
			l.Tile[d] = room
			break
		}
		if room%size != 0 {
			return Layout{}, false
		}
		l.Tile[d] = size
		room /= size
	}
	return l, true
}

// NewWholeGroupLayout returns a layout in which a vector holds all of a group, whose size must not be above
// the widest vector's. Up to maxGroups groups share the vector, as far as they fit in the given number of lanes.
func NewWholeGroupLayout(local [3]uint64, lanes, maxGroups uint64) Layout {
	l := Layout{Local: local, Tile: [3]uint64{roundUp(local[0]), roundUp(local[1]), roundUp(local[2])}}
	l.Groups = min(max(lanes/engine.Volume(l.Tile), 1), roundUp(maxGroups))
	return l.atLeastTwoLanes()
}

// atLeastTwoLanes adds an inactive lane to a vector of one, as LLVM mishandles vectors of one pointer.
func (l Layout) atLeastTwoLanes() Layout {
	if l.Lanes() == 1 {
		l.Tile[0] = 2
	}
	return l
}

// NewColumnLayout returns a layout of at most the given number of lanes, which all run along one dimension.
// The group's size in that dimension must be above 1.
func NewColumnLayout(local [3]uint64, dimension int, lanes uint64) Layout {
	l := Layout{Local: local, Tile: [3]uint64{1, 1, 1}, Groups: 1}
	l.Tile[dimension] = min(lanes, roundUp(local[dimension]))
	return l
}

// RunsAlongRows reports whether the second lane follows the first in dimension 0.
func (l Layout) RunsAlongRows() bool {
	return l.LocalOffsets(1).At(1) == 0 && l.LocalOffsets(2).At(1) == 0
}

// roundUp returns the least power of two that is at least n.
func roundUp(n uint64) uint64 { return 1 << bits.Len64(n-1) }

// Lanes returns the width of a vector.
func (l Layout) Lanes() int { return int(engine.Volume(l.Tile) * l.Groups) }

// Tiles returns how many tiles cover a group in each dimension.
func (l Layout) Tiles() (tiles [3]uint64) {
	for d := range tiles {
		tiles[d] = (l.Local[d] + l.Tile[d] - 1) / l.Tile[d]
	}
	return tiles
}

// Vectors returns how many vectors cover a group.
func (l Layout) Vectors() uint64 { return engine.Volume(l.Tiles()) }

// LocalOffsets returns each lane's place within its tile, in one dimension.
func (l Layout) LocalOffsets(dimension int) Offsets {
	return l.offsets(func(lane uint64) uint64 {
		return engine.Coordinates(lane%engine.Volume(l.Tile), l.Tile)[dimension]
	})
}

// GroupOffsets returns the number of each lane's group, counted from the first lane's group.
func (l Layout) GroupOffsets() Offsets {
	return l.offsets(func(lane uint64) uint64 { return lane / engine.Volume(l.Tile) })
}

// LaneNumbers returns 0, 1, 2 and so on.
func (l Layout) LaneNumbers() Offsets { return l.offsets(func(lane uint64) uint64 { return lane }) }

func (l Layout) offsets(of func(lane uint64) uint64) Offsets {
	offsets := make(Offsets, l.Lanes())
	for lane := range offsets {
		offsets[lane] = int64(of(uint64(lane)))
	}
	return offsets.normal()
}

// Item returns the work-item in a lane of a vector, when the first lane is in the given group.
// It returns false for a lane that lies outside its group.
func (l Layout) Item(group, vector uint64, lane int) (engine.Item, bool) {
	perGroup := engine.Volume(l.Tile)
	tile := engine.Coordinates(vector, l.Tiles())
	within := engine.Coordinates(uint64(lane)%perGroup, l.Tile)
	item := engine.Item{Group: group + uint64(lane)/perGroup}
	for d := 2; d >= 0; d-- {
		id := tile[d]*l.Tile[d] + within[d]
		if id >= l.Local[d] {
			return item, false
		}
		item.Local = item.Local*l.Local[d] + id
	}
	return item, true
}
