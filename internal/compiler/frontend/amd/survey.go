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

// A survey is what the first translation of a program shows.
type survey struct {
	// The first translation leaves these.
	results  []*ir.Value         // by step
	accesses []*access           // to LDS and UAVs
	slots    map[*ir.Value]place // its stand-ins for the contents of cb1

	used []bool // by step
	// widths has, for each slot of cb1 up to the last that matters, how many of its lanes do.
	widths []int
	// bases has, by ID, the slots that a value would be an offset from, were they pointers.
	bases    []slotSet
	compared slotSet // the slots that may be tested for being null
}

// An access is a use of an address.
type access struct {
	share   Share
	pointer *ir.Value // its first argument is the address
	// only is the argument that the address always comes from, or nil. Based says that it may come from any.
	only  *argument
	based bool
}

func (a *access) address() *ir.Value { return a.pointer.Args[0].Args[0] }

// complete turns the registers into values, and finds what is used.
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

func untilSettled(f *ir.Function, update func(*ir.Value) (changed bool)) {
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			changed = update(v) || changed
		}
	}
}

func liveValues(f *ir.Function) []bool {
	live, work := make([]bool, f.ValueCount()), []*ir.Value{}
	for v := range f.Values {
		if v.Op.HasEffect() && v.Op != ir.Access && v.Op != ir.Call {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !live[v.ID] {
			live[v.ID], work = true, append(work, v.Args...)
		}
	}
	return live
}

// carriers returns the arguments through which a pointer may pass into v. A listing shifts one right to make an index of it.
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

// reads reports whether anything depends on an argument.
func (s *survey) reads(a *argument) bool { return a.slot < len(s.widths) && s.widths[a.slot] > 0 }

// trace finds the argument that each address comes from.
func (s *survey) trace(f *ir.Function, arguments []*argument) {
	pointers := func(v *ir.Value) (found []*argument) {
		for _, a := range arguments {
			if a.base != 0 && s.bases[v.ID].has(a.slot) {
				found = append(found, a)
			}
		}
		return found
	}
	based := make([]bool, f.ValueCount()) // on every path
	for v := range f.Values {
		based[v.ID] = s.bases[v.ID] != slotSet{} && len(pointers(v)) > 0
	}
	isBased := func(v *ir.Value) bool { return based[v.ID] }
	untilSettled(f, func(v *ir.Value) bool {
		before := based[v.ID]
		switch args := carriers(v); {
		case !before || args == nil:
		case v.Op == ir.Phi || v.Op == ir.Select:
			based[v.ID] = !slices.ContainsFunc(args, func(arg *ir.Value) bool { return !isBased(arg) && arg.Op != ir.Undef })
		case v.Op == ir.Sub:
			based[v.ID] = isBased(args[0]) && len(pointers(args[1])) == 0
		case v.Op == ir.And: // only a mask that aligns a pointer leaves it one
			based[v.ID] = slices.ContainsFunc(args, isBased) &&
				slices.ContainsFunc(args, isAlignmentMask)
		default:
			based[v.ID] = slices.ContainsFunc(args, isBased)
		}
		return based[v.ID] != before
	})
	for _, a := range s.accesses {
		from := pointers(a.address())
		if a.based = len(from) > 0; len(from) == 1 && isBased(a.address()) && from[0].share() == a.share {
			a.only = from[0]
		}
	}
}
