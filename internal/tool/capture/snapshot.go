// Package capture saves launches whole, and brings them back. docs/capture.md gives the format.
package capture

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// A Snapshot is the inputs of a launch. It is valid as long as the job is.
type Snapshot struct {
	Grid   engine.Grid `json:"-"`
	Args   []Arg       `json:"arguments"`
	Blocks []*Block    `json:"blocks"`
	// Found has the memory that the launch reached through addresses, and not through its arguments.
	Found []*Found `json:"found,omitempty"`
	Calls []*call  `json:"calls,omitempty"`

	room     uint64 // bytes that it may still take
	tooLarge bool   // it has left some memory out
	blocks   map[*memory.Allocation]int
	calls    map[finding.HostCall]callNumber
}

// An Arg is a kernel.Arg.
type Arg struct {
	Value     []byte     `json:"value,omitempty"`
	View      *View      `json:"view,omitempty"`
	Offset    uint64     `json:"offset,omitempty"`
	LocalSize uint64     `json:"local_size,omitempty"`
	Set       callNumber `json:"set,omitempty"`
}

// A Block is an allocation.
type Block struct {
	memory.Contents `json:"-"`
	Address         uint64 `json:"address"`
	Size            uint64 `json:"size"`
	Initialised     uint64 `json:"initialised"`
	HasMask         bool   `json:"has_mask,omitempty"`
}

// A View is a memory.View.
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

// A Found is a view, and the addresses that lead to it.
type Found struct {
	View
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Take keeps the inputs of a job, up to a limit in bytes. The launch that it returns is the one to run:
// it adds what it finds by address to the snapshot, before touching it.
func Take(j *job.Job, limit uint64) (*Snapshot, *kernel.Launch) {
	launch := j.Launch
	s := &Snapshot{Grid: launch.Grid, room: limit, blocks: map[*memory.Allocation]int{}, calls: map[finding.HostCall]callNumber{}}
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
		watched.Find = s.recorder(launch.Find)
	}
	return s, &watched
}

// recorder wraps a kernel.Launch.Find, which a launch never calls from two threads at once.
func (s *Snapshot) recorder(find func(uint64) *memory.View) func(uint64) *memory.View {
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
			known.First, known.Last = min(known.First, address), max(known.Last, address)
		}
		return view
	}
}

func (s *Snapshot) add(view *memory.View) View {
	saved := View{
		Block: s.block(view.Allocation, false), Offset: view.Offset, Size: view.Size,
		SubBuffer: view.SubBuffer, Shared: view.Shared, ReadOnly: view.ReadOnly, WriteOnly: view.WriteOnly, Protected: view.Protected,
		Created: s.number(view.Created), Released: s.number(view.Released),
	}
	for _, m := range view.Mappings {
		saved.Mappings = append(saved.Mappings, mapping{m.Start, m.End, m.Writable, s.number(m.Call)})
	}
	return saved
}

// block returns the number of an allocation. It copies only what may change, as most launches are never saved.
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
	s.room, s.blocks[a] = s.room-size, len(s.Blocks)
	s.Blocks = append(s.Blocks, &Block{contents, a.Address(), uint64(len(contents.Bytes)), contents.Prefix, contents.Shadow != nil})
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

// A Replay is a launch with the inputs of a snapshot, in fresh memory.
type Replay struct {
	kernel.Launch
	Allocations []*memory.Allocation // by block
}

// Restore returns a launch that finds everything at the addresses that it had.
func (s *Snapshot) Restore() (*Replay, error) {
	r := &Replay{Launch: kernel.Launch{Grid: s.Grid}}
	for _, block := range s.Blocks {
		a, err := block.Allocate()
		if err != nil {
			r.Free()
			return nil, err
		}
		a.PoseAt(block.Address)
		r.Allocations = append(r.Allocations, a)
	}
	for _, arg := range s.Args {
		r.Args = append(r.Args, kernel.Arg{Value: arg.Value, Buffer: s.view(r, arg.View), Offset: arg.Offset, LocalSize: arg.LocalSize, Set: s.call(arg.Set)})
	}
	r.Find = s.finder(r)
	return r, nil
}

// Free gives the memory back.
func (r *Replay) Free() {
	for _, a := range r.Allocations {
		a.Free()
	}
}

func (s *Snapshot) finder(r *Replay) func(uint64) *memory.View {
	sorted := slices.SortedFunc(slices.Values(s.Found), func(a, b *Found) int { return cmp.Compare(a.First, b.First) })
	return func(address uint64) *memory.View {
		end, _ := slices.BinarySearchFunc(sorted, address+1, func(f *Found, limit uint64) int { return cmp.Compare(f.First, limit) })
		for _, f := range slices.Backward(sorted[:end]) {
			if address <= f.Last {
				return s.view(r, &f.View)
			}
		}
		return nil
	}
}

func (s *Snapshot) view(r *Replay, saved *View) *memory.View {
	if saved == nil {
		return nil
	}
	view := &memory.View{
		Offset: saved.Offset, Size: saved.Size,
		SubBuffer: saved.SubBuffer, Shared: saved.Shared, ReadOnly: saved.ReadOnly, WriteOnly: saved.WriteOnly, Protected: saved.Protected,
		Created: s.call(saved.Created), Released: s.call(saved.Released),
	}
	if saved.Block != Released {
		view.Allocation = r.Allocations[saved.Block]
	}
	for _, m := range saved.Mappings {
		view.Mappings = append(view.Mappings, memory.Mapping{Range: memory.Range{Start: m.Start, End: m.End}, Writable: m.Writable, Call: s.call(m.Call)})
	}
	return view
}
