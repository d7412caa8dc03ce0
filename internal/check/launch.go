package check

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A LaunchInfo is a launch as the user knows it, so that findings can speak in the user's names.
type LaunchInfo struct {
	Kernel    string
	Grid      *engine.Grid
	Wavefront uint64 // the size of one
	// Subject describes an object by its index. Any goroutine may call it.
	Subject func(object uint32) Subject
	// Objects returns how many objects the launch has.
	Objects func() uint32
	// Aliases names the other arguments that share an object's memory, or is empty.
	Aliases func(object uint32) string
	// Found, if set, is called by a thread of the launch when its log has a finding at a new instruction.
	// It is also told whether that is the log's first.
	Found func(log *Log, first bool)

	Inserted *Inserted
	// History, unless it is nil, has what earlier launches with the same Inserted have shown.
	History *History
	// Store is shared by all threads of the launch, so its values need locks of their own.
	Store Store
}

// Reset prepares for a launch of a kernel.
func (info *LaunchInfo) Reset(kernel string, inserted *Inserted, wavefront uint64) {
	info.Kernel = kernel
	info.Inserted = inserted
	info.Wavefront = wavefront
	info.History = nil
	info.Store.reset()
}

// CanUndo reports whether a group can be taken back by restoring memory and dropping its log.
// That is not so once a check has kept something in the launch's store.
func (info *LaunchInfo) CanUndo() bool { return info.Store.isEmpty() }

// WorkItem returns the ids of a work-item of the launch.
func (info *LaunchInfo) WorkItem(item engine.Item) *finding.WorkItem {
	return WorkItem(info.Grid, item)
}

// Related returns the part of a finding that says what another work-item did at some place.
func (info *LaunchInfo) Related(role, text string, pos *ir.Pos, item engine.Item) finding.Related {
	return finding.Related{Role: role, Text: text, Stack: Stack(pos), Item: info.WorkItem(item)}
}

// WorkItem returns the ids of a work-item in a grid.
func WorkItem(grid *engine.Grid, item engine.Item) *finding.WorkItem {
	group, local := engine.Coordinates(item.Group, grid.Groups()), engine.Coordinates(item.Local, grid.Local)
	var global [3]uint64
	for d := range global {
		global[d] = grid.Offset[d] + group[d]*grid.Local[d] + local[d]
	}
	n := grid.Dimensions
	return &finding.WorkItem{Global: global[:n], Local: local[:n], Group: group[:n]}
}

// Exists reports whether a work-item is part of the launch. The last groups of a grid may stick out of it.
func (info *LaunchInfo) Exists(item engine.Item) bool {
	grid := info.Grid
	group, local := engine.Coordinates(item.Group, grid.Groups()), engine.Coordinates(item.Local, grid.Local)
	for d, size := range grid.Global {
		if group[d]*grid.Local[d]+local[d] >= size {
			return false
		}
	}
	return true
}

// GroupSize returns how many work-items of a group exist.
func (info *LaunchInfo) GroupSize(number uint64) uint64 {
	grid := info.Grid
	size := uint64(1)
	for d, group := range engine.Coordinates(number, grid.Groups()) {
		size *= min(grid.Local[d], grid.Global[d]-group*grid.Local[d])
	}
	return size
}
