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

	rows, wavefronts uint64 // of one group
	wavefrontShift   int

	itemRows, groupReleases      []atomic.Uint32 // rows and nodes
	wavefrontEpochs, groupEpochs []ID
}

// A row has the last releases of some neighbouring work-items. It is made when the first of them releases, since in
// many kernels only one work-item of each group does.
type row [rowLength]atomic.Uint32

const rowLength = 32

func newDirectory(grid *engine.Grid, wavefrontShift int) directory {
	d := directory{wavefrontShift: wavefrontShift}
	d.rows = (grid.GroupSize()-1)/rowLength + 1
	d.wavefronts = (grid.GroupSize()-1)>>wavefrontShift + 1
	groups := grid.GroupCount()
	releases, epochs := groups*(d.rows+1), groups*(d.wavefronts+1)
	const idSize = uint64(unsafe.Sizeof(ID(0)))
	d.room = memory.Reserve((releases+epochs)*idSize, false)
	bytes := d.room.Bytes()
	allReleases := unsafe.Slice((*atomic.Uint32)(unsafe.Pointer(&bytes[0])), releases)
	d.groupReleases, d.itemRows = allReleases[:groups], allReleases[groups:]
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

func (d *directory) rowOf(item engine.Item) *atomic.Uint32 {
	return &d.itemRows[item.Group*d.rows+item.Local/rowLength]
}

// lastRelease returns the head of one of the lists that a work-item's releases go to.
func (g *Graph) lastRelease(list int, item engine.Item) ID {
	if list == ofGroup {
		return ID(g.directory.groupReleases[item.Group].Load())
	}
	id := ID(g.directory.rowOf(item).Load())
	if id == 0 {
		return 0
	}
	return ID(g.rows.At(id)[item.Local%rowLength].Load())
}

// prepend makes a release the head of one of those lists.
func (t *Thread) prepend(list int, item engine.Item, id ID, release *node) {
	head := &t.directory.groupReleases[item.Group]
	if list == ofItem {
		head = &t.rowFor(item)[item.Local%rowLength]
	}
	release.earlier[list] = ID(head.Load())
	publish(head, uint32(id))
}

// rowFor returns a work-item's row, which it makes if there is none.
func (t *Thread) rowFor(item engine.Item) *row {
	entry := t.directory.rowOf(item)
	if id := ID(entry.Load()); id != 0 {
		return t.rows.At(id)
	}
	id, added := t.newRows.New()
	*added = row{}
	publish(entry, uint32(id))
	return added
}

// lastEpochs returns the heads of the timelines of a work-item's wavefront and group.
func (d *directory) lastEpochs(item engine.Item) (wavefront, group *ID) {
	return &d.wavefrontEpochs[item.Group*d.wavefronts+item.Local>>d.wavefrontShift], &d.groupEpochs[item.Group]
}
