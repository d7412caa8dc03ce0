// Package capture saves a launch with all its inputs, and runs it again later.
//
// Take makes a Snapshot of a launch's arguments and memory, and Snapshot.Restore makes a new launch from it, as often
// as needed. Package compare uses those two to repeat a launch within one process. The tool that Open returns writes
// snapshots to files, together with the program's code, and Load reads such a file. docs/capture.md gives the format.
package capture

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// A Snapshot holds the inputs of a launch. It shares the memory that the launch cannot change, so it is valid only as
// long as the job is.
type Snapshot struct {
	Grid   engine.Grid `json:"-"`
	Args   []Arg       `json:"arguments"`
	Blocks []*Block    `json:"blocks"`
	// Found has the memory that the launch reached through addresses, and not through its arguments.
	Found []*Found `json:"found,omitempty"`
	Calls []*call  `json:"calls,omitempty"`

	room     uint64 // bytes that it may still take
	tooLarge bool   // some memory did not fit, and is missing
	blocks   map[*memory.Allocation]int
	calls    map[finding.HostCall]callNumber
}

// An Arg is the stored form of a kernel.Arg.
type Arg struct {
	Value     []byte     `json:"value,omitempty"`
	View      *View      `json:"view,omitempty"`
	Offset    uint64     `json:"offset,omitempty"`
	LocalSize uint64     `json:"local_size,omitempty"`
	Set       callNumber `json:"set,omitempty"`
}

// A Block is the stored form of a memory.Allocation.
type Block struct {
	memory.Contents `json:"-"`
	Address         uint64 `json:"address"`
	Size            uint64 `json:"size"`
	Initialised     uint64 `json:"initialised"`
	HasMask         bool   `json:"has_mask,omitempty"`
}

// A View is the stored form of a memory.View.
type View struct {
	Block     int        `json:"block"` // or Released
	Offset    uint64     `json:"offset,omitempty"`
	Size      uint64     `json:"size"`
	SubBuffer bool       `json:"sub_buffer,omitempty"`
	Shared    bool       `json:"shared,omitempty"`
	ReadOnly  bool       `json:"read_only,omitempty"`
	WriteOnly bool       `json:"write_only,omitempty"`
	Protected bool       `json:"protected,omitempty"`
	Mappings  []mapping  `json:"mappings,omitempty"`
	Created   callNumber `json:"created,omitempty"`
	Released  callNumber `json:"released,omitempty"`
}

// Released is the block of a view that has no memory any more.
const Released = -1

type mapping struct {
	Start    uint64     `json:"start"`
	End      uint64     `json:"end"`
	Writable bool       `json:"writable,omitempty"`
	Call     callNumber `json:"call,omitempty"`
}

// A Found is a view that the kernel reached through a pointer in memory. The addresses from First to Last lead to it.
type Found struct {
	View
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Take makes a snapshot of a job's inputs, with at most limit bytes of memory. Which memory a kernel reaches through
// pointers shows only as it runs. So Take also returns a launch to run in place of the job's, which adds such memory to
// the snapshot before the kernel touches it.
func Take(j *job.Job, limit uint64) (*Snapshot, *kernel.Launch) {
	launch := j.Launch
	s := &Snapshot{
		Grid: launch.Grid, room: limit,
		blocks: map[*memory.Allocation]int{}, calls: map[finding.HostCall]callNumber{},
	}
	// Arguments may share an allocation, so those that must be copied are added first.
	for i, arg := range launch.Args {
		if arg.Buffer != nil && j.Kernel.Writes(i) {
			s.block(arg.Buffer.Allocation, true)
		}
	}
	for _, arg := range launch.Args {
		saved := Arg{Value: slices.Clone(arg.Value), Offset: arg.Offset, LocalSize: arg.LocalSize, Set: s.number(arg.Set)}
		if arg.Buffer != nil {
			saved.View = new(s.add(arg.Buffer))
		}
		s.Args = append(s.Args, saved)
	}
	watched := *launch
	if launch.Find != nil {
		watched.Find = s.recordingFind(launch.Find)
	}
	return s, &watched
}

// recordingFind wraps a kernel.Launch.Find so that it adds what it finds to the snapshot. It needs no lock, because a
// launch never calls Find from two threads at once.
func (s *Snapshot) recordingFind(find func(uint64) *memory.View) func(uint64) *memory.View {
	// Freed memory has no address range any more, so its range is that of the addresses that led to it.
	released := map[finding.HostCall]*Found{}
	return func(address uint64) *memory.View {
		view := find(address)
		switch {
		case view == nil:
		case view.Allocation != nil:
			s.block(view.Allocation, true)
			first := view.Allocation.Address() + view.Offset
			s.Found = append(s.Found, &Found{s.add(view), first, first + max(view.Size, 1) - 1})
		case released[view.Released] == nil:
			released[view.Released] = &Found{s.add(view), address, address}
			s.Found = append(s.Found, released[view.Released])
		default:
			known := released[view.Released]
			known.First = min(known.First, address)
			known.Last = max(known.Last, address)
		}
		return view
	}
}

func (s *Snapshot) add(view *memory.View) View {
	saved := View{
		Block: s.block(view.Allocation, false), Offset: view.Offset, Size: view.Size,
		SubBuffer: view.SubBuffer, Shared: view.Shared,
		ReadOnly: view.ReadOnly, WriteOnly: view.WriteOnly, Protected: view.Protected,
		Created: s.number(view.Created), Released: s.number(view.Released),
	}
	for _, m := range view.Mappings {
		saved.Mappings = append(saved.Mappings, mapping{m.Start, m.End, m.Writable, s.number(m.Call)})
	}
	return saved
}

// block returns the index of an allocation in Blocks, and adds it if it is new. It copies only contents that the launch
// may change, because most snapshots are never saved.
func (s *Snapshot) block(a *memory.Allocation, written bool) int {
	if a == nil {
		return Released
	}
	if index, known := s.blocks[a]; known {
		return index
	}
	contents := a.Contents()
	size := uint64(len(contents.Bytes) + len(contents.Shadow))
	if size > s.room {
		s.tooLarge = true
		return Released
	}
	if written || contents.Shadow != nil {
		contents = contents.Clone()
	}
	s.room -= size
	s.blocks[a] = len(s.Blocks)
	s.Blocks = append(s.Blocks, &Block{
		Contents: contents, Address: a.Address(), Size: uint64(len(contents.Bytes)),
		Initialised: contents.Prefix, HasMask: contents.Shadow != nil,
	})
	return s.blocks[a]
}

// Allocations returns the memory of the launch that the snapshot was taken of, by block.
func (s *Snapshot) Allocations() []*memory.Allocation {
	allocations := make([]*memory.Allocation, len(s.Blocks))
	for a, index := range s.blocks {
		allocations[index] = a
	}
	return allocations
}
