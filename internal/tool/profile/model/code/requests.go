package code

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
)

// widestAccess is the most bytes that a lane loads or stores at once.
const widestAccess = 16

// A request is the scalar accesses that make one instruction, in rising order of address. The IR splits the load
// of a float4 into four reads, for example, where a GPU issues one load of 16 bytes.
type request struct {
	members []*ir.Value
	size    uint64
}

// issuer returns the member in whose place the instruction stands.
func (r *request) issuer() *ir.Value {
	if r.members[0].Op == ir.Write {
		return r.members[len(r.members)-1]
	}
	return r.members[0]
}

// isOperand reports whether an access needs no instruction. Other instructions take a kernel's argument, or a constant
// at a known place, directly as an operand. A shadow does not exist on a GPU.
func (s *selector) isOperand(v *ir.Value) bool {
	o := s.f.StaticObject(v.Args[0])
	return o != nil && (o.Shadow != nil || o.Immutable() && (o.Param != nil || v.Args[1].Op == ir.Const))
}

// gatherRequests groups the accesses of a block into requests, and maps each access to its request.
func (s *selector) gatherRequests(b *ir.Block, requests map[*ir.Value]*request) {
	const horizon = 256 // values within which neighbours are sought
	for i, first := range b.Values {
		if !first.Op.IsAccess() || requests[first] != nil || s.isOperand(first) {
			continue
		}
		r := &request{[]*ir.Value{first}, first.AccessType().Size()}
		requests[first] = r
		base, start := first.SplitOffset()
		room := min(attributesOf(first).align, widestAccess)
		for _, v := range b.Values[i+1 : min(i+horizon, len(b.Values))] {
			if r.size >= room || v.Op.HasEffect() && v.Op != first.Op {
				break
			}
			if v.Op != first.Op || v.Args[0] != first.Args[0] || requests[v] != nil {
				continue
			}
			otherBase, at := v.SplitOffset()
			gap, end := at-start-r.size, at-start+v.AccessType().Size()
			if otherBase == base && (gap == 0 || v.Op == ir.Read && gap < room) && end <= room {
				r.members = append(r.members, v)
				r.size = end
				requests[v] = r
			}
		}
	}
}

// access describes a request for the model.
func (s *selector) access(r *request) *Access {
	v := r.members[0]
	a := &Access{Object: s.f.StaticObject(v.Args[0]), Mode: ir.Reads, Size: r.size, Uniform: !s.varying.Has(v.Args[1])}
	switch v.Op {
	case ir.Read:
		clobbersIt := func(store *ir.Value) bool { return clobbersObject(s.f, store, v.Args[0]) }
		a.Ordered = slices.ContainsFunc(s.stores, clobbersIt)
	case ir.Write:
		a.Mode = ir.Writes
	case ir.Update:
		kind := v.Aux.(ir.Atomicity).Kind
		a.Mode = ir.Reads | ir.Writes | ir.Atomically
		a.Increments = kind == ir.AtomicAdd && v.Args[3].IsConst(1)
		a.Uniform = a.Uniform && kind >= ir.AtomicAdd // the lanes' exchanges cannot be combined into one
	}
	return a
}

func (s *selector) accessInstruction(r *request) Instruction {
	in := s.instruction(r.members[0])
	for _, v := range r.members[1:] {
		other := s.instruction(v)
		in.Results = append(in.Results, v.ID)
		in.Args = append(in.Args, other.Args...)
	}
	names := map[ir.Op]string{ir.Read: "load", ir.Write: "store", ir.Update: "atomic"}
	in.Name = fmt.Sprintf("%s %d bytes", names[r.members[0].Op], r.size)
	return in
}
