package amd

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// maxSlots bounds the slots of cb1 that hold arguments.
const maxSlots = 256

// A slotSet has a bit for each slot of cb1.
type slotSet [maxSlots / 64]uint64

func (s *slotSet) add(slot int)      { s[slot/64] |= 1 << (slot % 64) }
func (s *slotSet) has(slot int) bool { return s[slot/64]&(1<<(slot%64)) != 0 }

func (s *slotSet) join(other *slotSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// A place is a lane of a slot of cb1.
type place struct{ slot, lane int }

// A survey holds what the analysis of the first translation finds. See the package's comment.
type survey struct {
	// These are recorded during the first translation.
	results  []*ir.Value         // the result of each step
	accesses []*access           // the accesses to LDS and to UAVs, in order
	slots    map[*ir.Value]place // the values that stand for words of cb1

	used []bool // for each step, whether anything uses its result
	// widths has the number of lanes that the kernel uses of each slot of cb1, up to the last slot that it uses.
	widths []int
	// bases has, by a value's ID, the slots that the value may be an offset from if they hold pointers.
	bases    []slotSet
	compared slotSet // the slots that may be compared with null
}

// An access is a use of an address.
type access struct {
	share   Share
	pointer *ir.Value // an IntToPtr of the extended address
	only    *argument // the argument that the address is always derived from, or nil
	based   bool      // the address may be derived from some pointer argument
}

func (a *access) address() *ir.Value { return a.pointer.Args[0].Args[0] }

// complete analyses the first translation. It lifts the registers into SSA values, finds which steps and which
// words of cb1 are used, and propagates forwards the slots that each value may be an offset from.
func (s *survey) complete(f *ir.Function) {
	opt.Lift(f)
	live := liveValues(f)
	for _, result := range s.results {
		s.used = append(s.used, live[result.ID])
	}
	for v, at := range s.slots {
		if live[v.ID] {
			s.widths = append(s.widths, make([]int, max(at.slot+1-len(s.widths), 0))...)
			s.widths[at.slot] = max(s.widths[at.slot], at.lane+1)
		}
	}
	s.bases = make([]slotSet, f.ValueCount())
	untilSettled(f, func(v *ir.Value) bool {
		before := s.bases[v.ID]
		if at, stands := s.slots[v]; stands && at.lane == 0 {
			s.bases[v.ID].add(at.slot)
		}
		for _, arg := range carriers(v) {
			s.bases[v.ID].join(&s.bases[arg.ID])
		}
		if v.Op == ir.Eq || v.Op == ir.Ne {
			s.compared.join(&s.bases[v.Args[0].ID])
			s.compared.join(&s.bases[v.Args[1].ID])
		}
		return s.bases[v.ID] != before
	})
}

// untilSettled calls update on every value, again and again until it changes nothing.
func untilSettled(f *ir.Function, update func(*ir.Value) (changed bool)) {
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			changed = update(v) || changed
		}
	}
}

// liveValues returns, by ID, whether a store, a branch or another effect depends on a value.
func liveValues(f *ir.Function) []bool {
	live := make([]bool, f.ValueCount())
	work := []*ir.Value{}
	for v := range f.Values {
		if v.Op.HasEffect() && v.Op != ir.Access && v.Op != ir.Call {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !live[v.ID] {
			live[v.ID] = true
			work = append(work, v.Args...)
		}
	}
	return live
}

// carriers returns the arguments through which a pointer may pass into v. Shifting right counts, because VLIW code
// does that to turn an address into an index.
func carriers(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.Add, ir.Sub, ir.Or, ir.And, ir.Phi, ir.Bitcast: // a move in IL is one of floats
		return v.Args
	case ir.LShr:
		return v.Args[:1]
	case ir.Select:
		return v.Args[1:]
	}
	return nil
}

func isAlignmentMask(v *ir.Value) bool {
	const largestAlignment = 1 << 12
	for v.Op == ir.Bitcast {
		v = v.Args[0]
	}
	return v.Op == ir.Const && ^uint32(v.Int) < largestAlignment
}

// reads reports whether the kernel uses an argument.
func (s *survey) reads(a *argument) bool { return a.slot < len(s.widths) && s.widths[a.slot] > 0 }

// trace finds the argument that each address is derived from, once the pointer arguments are known. It first
// assumes that every value that may be derived from a pointer is so on every path, and then withdraws that wherever
// an operation contradicts it. An address that is left with exactly one argument needs no dispatch at run time.
func (s *survey) trace(f *ir.Function, arguments []*argument) {
	pointers := func(v *ir.Value) (found []*argument) {
		for _, a := range arguments {
			if a.base != 0 && s.bases[v.ID].has(a.slot) {
				found = append(found, a)
			}
		}
		return found
	}
	based := make([]bool, f.ValueCount()) // the value is derived from a pointer on every path
	for v := range f.Values {
		based[v.ID] = s.bases[v.ID] != slotSet{} && len(pointers(v)) > 0
	}
	isBased := func(v *ir.Value) bool { return based[v.ID] }
	untilSettled(f, func(v *ir.Value) bool {
		before := based[v.ID]
		switch args := carriers(v); {
		case !before || args == nil:
		case v.Op == ir.Phi || v.Op == ir.Select:
			based[v.ID] = !slices.ContainsFunc(args, func(arg *ir.Value) bool {
				return !isBased(arg) && arg.Op != ir.Undef
			})
		case v.Op == ir.Sub:
			based[v.ID] = isBased(args[0]) && len(pointers(args[1])) == 0
		case v.Op == ir.And: // only a mask that aligns a pointer leaves it one
			based[v.ID] = slices.ContainsFunc(args, isBased) && slices.ContainsFunc(args, isAlignmentMask)
		default:
			based[v.ID] = slices.ContainsFunc(args, isBased)
		}
		return based[v.ID] != before
	})
	for _, a := range s.accesses {
		from := pointers(a.address())
		a.based = len(from) > 0
		if len(from) == 1 && isBased(a.address()) && from[0].share() == a.share {
			a.only = from[0]
		}
	}
}
