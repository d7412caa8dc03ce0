package offload

import (
	"slices"
	"sort"

	"clinic/internal/core/memory"
	"clinic/internal/opencl/foreign"
)

// A replica is an allocation's copy on the device. Bytes move only when the other side needs them.
type replica struct {
	tool   *tool
	host   []byte
	buffer *foreign.Buffer // nil until a launch needs it
	// onHost and onDevice are the bytes of which only that side has the newest value.
	onHost, onDevice ranges
}

func (t *tool) replicaOf(a *memory.Allocation) *replica {
	return a.Replica(func(host []byte) memory.Replica { return &replica{tool: t, host: host} }).(*replica)
}

// update brings a part of the device's copy up to date.
func (r *replica) update(part memory.Range) (buffer *foreign.Buffer, err error) {
	if r.buffer == nil || r.buffer.Lost() {
		size := uint64(len(r.host))
		r.onHost = ranges{{End: size}}
		r.onDevice = nil
		if r.buffer, err = r.tool.newBuffer(size, nil); err != nil {
			return nil, err
		}
	}
	return r.buffer, r.move(&r.onHost, part, r.buffer.Write)
}

// move transfers those bytes of a part that are newer on one side, and removes them from that side's set.
func (r *replica) move(newer *ranges, part memory.Range, transfer func(uint64, []byte) error) error {
	for _, stale := range newer.within(part) {
		if err := r.tool.drainQueue(); err != nil {
			return err
		}
		if err := transfer(stale.Start, r.host[stale.Start:stale.End]); err != nil {
			return err
		}
	}
	newer.remove(part)
	return nil
}

// Yield implements memory.Replica. If the driver fails, the host keeps its older bytes.
func (r *replica) Yield(part memory.Range, use memory.Use) {
	if r.buffer == nil || r.buffer.Lost() {
		return
	}
	if use != memory.Replacing {
		r.tool.report(r.move(&r.onDevice, part, r.buffer.Read))
	}
	if use != memory.Reading {
		r.onDevice.remove(part)
		r.onHost.add(part)
	}
}

// Drop implements memory.Replica.
func (r *replica) Drop() {
	if r.buffer != nil {
		r.buffer.Release()
	}
}

// ranges is a set of bytes, held as sorted ranges that do not touch each other.
type ranges []memory.Range

// around returns the indices from the first range that touches a part up to the first beyond it.
func (s ranges) around(part memory.Range) (from, to int) {
	return sort.Search(len(s), func(i int) bool { return s[i].End >= part.Start }),
		sort.Search(len(s), func(i int) bool { return s[i].Start > part.End })
}

func (s *ranges) add(part memory.Range) {
	from, to := s.around(part)
	if from < to {
		part = memory.Range{Start: min(part.Start, (*s)[from].Start), End: max(part.End, (*s)[to-1].End)}
	}
	*s = slices.Replace(*s, from, to, nonEmpty(part)...)
}

func (s *ranges) remove(part memory.Range) {
	if from, to := s.around(part); from < to && part.Start < part.End {
		before := memory.Range{Start: (*s)[from].Start, End: part.Start}
		after := memory.Range{Start: part.End, End: (*s)[to-1].End}
		*s = slices.Replace(*s, from, to, nonEmpty(before, after)...)
	}
}

func (s ranges) within(part memory.Range) (common []memory.Range) {
	from, to := s.around(part)
	for _, r := range s[from:to] {
		common = append(common, memory.Range{Start: max(r.Start, part.Start), End: min(r.End, part.End)})
	}
	return nonEmpty(common...)
}

func nonEmpty(all ...memory.Range) []memory.Range {
	return slices.DeleteFunc(all, func(r memory.Range) bool { return r.Start >= r.End })
}
