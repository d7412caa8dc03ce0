package code

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// registers estimates how many registers a work-item needs, from the most values that are alive at once. A value is
// alive from its place in the order of the code to that of its last use. Only values that differ between lanes count.
func (s *selector) registers() int {
	const overhead = 12 // addresses, the insides of built-in functions, and loads that are started early
	values := slices.Collect(s.f.Values)
	last := map[*ir.Value]int{} // the place up to which each value is alive
	ends := map[*ir.Block]int{} // the place of each block's last value
	for place, v := range values {
		last[v] = place
		ends[v.Block] = place
	}
	change := make([]float64, len(values)) // in the registers that are in use, at each place
	for place, v := range slices.Backward(values) {
		for _, arg := range v.Args {
			last[arg] = max(last[arg], s.neededUntil(arg, v, place, ends))
		}
		switch {
		case s.isAlias(v):
			last[v.Args[0]] = max(last[v.Args[0]], last[v])
		case s.varying.Has(v):
			change[place] += s.width(v)
			change[last[v]] -= s.width(v)
		}
	}
	alive, most := 0.0, 0.0
	for _, by := range change {
		alive += by
		most = max(most, alive)
	}
	return int(most) + overhead
}

// neededUntil returns the place up to which a user keeps a value alive. That is the user's own place, or the end of
// a loop that needs the value in every round. For a phi it is the end of the block that passes the value.
func (s *selector) neededUntil(v, user *ir.Value, place int, ends map[*ir.Block]int) int {
	if v.Op == ir.Const {
		return place
	}
	if user.Op == ir.Phi {
		return ends[user.Block.Preds[slices.Index(user.Args, v)]]
	}
	for l := s.cfg.LoopOf(user.Block); l != nil && !s.cfg.Contains(l, v.Block); l = l.Parent {
		place = ends[l.Blocks[len(l.Blocks)-1]]
	}
	return place
}

// isAlias reports whether a value needs no register beyond its first argument's.
func (s *selector) isAlias(v *ir.Value) bool {
	return v.Op == ir.Trunc || v.Op == ir.Bitcast || isExtension(v) && v.Args[0].Type != ir.I1 || s.isDisplacement(v)
}

// width returns the registers that a value takes. Only addresses in global memory have 64 bits.
func (s *selector) width(v *ir.Value) float64 {
	if v.Type == ir.I64 && !slices.ContainsFunc(s.users[v.ID], s.needsWideOffset) {
		return 1
	}
	return words(v.Type)
}

// needsWideOffset reports whether a user needs all 64 bits of its argument.
func (s *selector) needsWideOffset(user *ir.Value) bool {
	if s.isDisplacement(user) {
		return slices.ContainsFunc(s.users[user.ID], s.needsWideOffset)
	}
	if !user.Op.IsAccess() {
		return user.Op != ir.Trunc
	}
	o := s.f.StaticObject(user.Args[0])
	return o == nil || o.Space == ir.Global || o.Space == ir.Constant || user.AccessType() == ir.I64
}
