package capture

import (
	"cmp"
	"slices"

	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

// A Replay is a launch with the inputs of a snapshot, in fresh memory.
type Replay struct {
	kernel.Launch
	Allocations []*memory.Allocation // by block
}

// Restore returns a new launch with the snapshot's inputs. The kernel sees its memory at the original addresses, so
// pointers that are stored in it stay valid.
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
		r.Args = append(r.Args, kernel.Arg{
			Value: arg.Value, Buffer: s.view(r, arg.View), Offset: arg.Offset, LocalSize: arg.LocalSize,
			Set: s.call(arg.Set),
		})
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

// finder returns a replay's kernel.Launch.Find, which knows the memory that the original launch found.
func (s *Snapshot) finder(r *Replay) func(uint64) *memory.View {
	sorted := slices.SortedFunc(slices.Values(s.Found), func(a, b *Found) int { return cmp.Compare(a.First, b.First) })
	return func(address uint64) *memory.View {
		end, _ := slices.BinarySearchFunc(sorted, address+1, func(f *Found, limit uint64) int {
			return cmp.Compare(f.First, limit)
		})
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
		SubBuffer: saved.SubBuffer, Shared: saved.Shared,
		ReadOnly: saved.ReadOnly, WriteOnly: saved.WriteOnly, Protected: saved.Protected,
		Created: s.call(saved.Created), Released: s.call(saved.Released),
	}
	if saved.Block != Released {
		view.Allocation = r.Allocations[saved.Block]
	}
	for _, m := range saved.Mappings {
		view.Mappings = append(view.Mappings, memory.Mapping{
			Range: memory.Range{Start: m.Start, End: m.End}, Writable: m.Writable, Call: s.call(m.Call),
		})
	}
	return view
}
