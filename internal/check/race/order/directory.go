package order

import (
	"sync/atomic"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
)

// A directory leads from work-items, wavefronts and groups to what they have last released or acquired. Its pages are
// used only as they are touched. Each entry is an ID, and is written by the thread of its group alone.
type directory struct {
	room *memory.Allocation

	groupSize, wavefronts uint64 // of one group
	wavefrontShift        int

	itemReleases, groupReleases  []atomic.Uint32 // nodes
	wavefrontEpochs, groupEpochs []ID
}

func newDirectory(grid *engine.Grid, wavefrontShift int) directory {
	d := directory{groupSize: grid.GroupSize(), wavefrontShift: wavefrontShift}
	d.wavefronts = (d.groupSize-1)>>wavefrontShift + 1
	groups := grid.GroupCount()
	releases, epochs := groups*(d.groupSize+1), groups*(d.wavefronts+1)
	const idSize = uint64(unsafe.Sizeof(ID(0)))
	d.room = memory.Reserve((releases+epochs)*idSize, false)
	bytes := d.room.Bytes()
	allReleases := unsafe.Slice((*atomic.Uint32)(unsafe.Pointer(&bytes[0])), releases)
	d.groupReleases, d.itemReleases = allReleases[:groups], allReleases[groups:]
	allEpochs := unsafe.Slice((*ID)(unsafe.Pointer(&bytes[releases*idSize])), epochs)
	d.groupEpochs, d.wavefrontEpochs = allEpochs[:groups], allEpochs[groups:]
	return d
}

func (d *directory) free() {
	if d.room != nil {
		d.room.Free()
	}
	*d = directory{}
}

// The releases that cover any access are on up to two lists, from the latest to the first.
const (
	ofItem  = iota // those that cover accesses of their own work-item
	ofGroup        // those that follow a barrier, and so cover accesses of others in the group
	lists
)

// lastRelease returns the head of one of the lists that a work-item's releases go to.
func (d *directory) lastRelease(list int, item engine.Item) *atomic.Uint32 {
	if list == ofGroup {
		return &d.groupReleases[item.Group]
	}
	return &d.itemReleases[item.Group*d.groupSize+item.Local]
}

// lastEpochs returns the heads of the timelines of a work-item's wavefront and group.
func (d *directory) lastEpochs(item engine.Item) (wavefront, group *ID) {
	return &d.wavefrontEpochs[item.Group*d.wavefronts+item.Local>>d.wavefrontShift], &d.groupEpochs[item.Group]
}
