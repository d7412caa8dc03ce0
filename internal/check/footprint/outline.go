package footprint

// Which bytes a launch touches usually follows from its grid and its arguments, and perhaps from buffers that it only
// reads. Its footprint can then be found long after it has run, by the kernel's outline: a copy that computes the
// addresses and marks them, and does nothing else.
//
// An access is left out of the outline if its address, or whether it happens, depends on something that can no longer
// be known. So an outline may mark too few bytes, but never one that the launch did not touch.

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Lost says, by parameter, which buffers may no longer hold what they held when a launch began.
// It need not include those that the kernel writes.
type Lost func(param int) bool

// Outline returns the outline of a kernel in object form. It writes to no buffer, and reads none that is lost.
func Outline(kernel *ir.Function, lost Lost) *ir.Function {
	f := kernel.WithoutMarks().Clone()
	unknown := findUnknown(f, lost)
	markAccesses(f, unknown.spares)
	unknown.remove(f)
	return f
}

// Omissions are the accesses to buffers that an outline leaves out.
type Omissions struct {
	// Params says, by parameter, whether they may read its buffer, or write it. It has only those that they may reach.
	Params map[int]ir.Mode
	Any    bool // there is one, if only through a stored pointer
}

// FindOmissions returns what the outline of a kernel leaves out.
func FindOmissions(kernel *ir.Function, lost Lost) Omissions {
	f := kernel.WithoutMarks()
	unknown := findUnknown(f, lost)
	accesses, _ := check.FindAccesses(f)
	omissions := Omissions{Params: map[int]ir.Mode{}}
	for _, a := range accesses {
		if !reachesBuffer(f, a) || unknown.spares(a) {
			continue
		}
		omissions.Any = true
		for _, o := range a.Targets {
			if o.IsBuffer() {
				omissions.Params[o.Param.Index] |= a.Mode()
			}
		}
	}
	return omissions
}

// unknownValues are those that an outline cannot compute.
type unknownValues struct{ *analysis.Dependents }

func findUnknown(f *ir.Function, lost Lost) unknownValues {
	unknown := analysis.NewDependents(f, analysis.Control|analysis.Memory)
	for _, o := range f.Objects {
		isVariable := o.Param == nil && o.Space == ir.Global
		if isVariable || o.IsBuffer() && lost(o.Param.Index) {
			unknown.AddObject(o)
		}
	}
	for v := range f.Values {
		if v.Op == ir.Locate { // the receiver of a notice may change the object
			for _, o := range analysis.Reached(f, v) {
				unknown.AddObject(o)
			}
		}
	}
	unknown.Spread(func(v *ir.Value) bool {
		switch v.Op {
		case ir.Update, ir.Find, ir.Shuffle, ir.Ballot, ir.Locate:
			return true
		case ir.Write:
			o := f.StaticObject(v.Args[0])
			return o == nil || o.Space != ir.Private
		case ir.Clear:
			if unknown.Controls(v.Block) {
				unknown.AddObject(f.StaticObject(v.Args[0]))
				return true
			}
		}
		return false
	})
	return unknownValues{unknown}
}

// spares reports whether it is known when and where an access happens.
func (u unknownValues) spares(a *check.Access) bool {
	return !u.Controls(a.Block) && !u.HasAny(a.Object(), a.Offset(), a.Inside())
}

// remove takes the unknown values out of f, along with all that work-items do together or tell the host. From an
// unknown branch, control takes the shortest way to where the branch's paths join.
func (u unknownValues) remove(f *ir.Function) {
	distance := distancesToEnd(f)
	for _, b := range f.Blocks {
		if end := b.Terminator(); end.Op == ir.Branch && (u.Has(end) || u.Controls(b)) {
			end.Args[0] = f.Bool(distance[b.Succs[0].ID] <= distance[b.Succs[1].ID])
		}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Barrier || v.Op == ir.Fence || v.Op == ir.Notify:
			return nil
		case !u.Has(v) || v.Op.IsTerminator():
			return v
		case v.Type == ir.Void || v.Type == ir.Tuple:
			return nil
		}
		return b.Const(v.Type, 0)
	})
}

// distancesToEnd returns, by block ID, how many blocks lie on the shortest way to a Return.
func distancesToEnd(f *ir.Function) []int {
	endless := f.BlockCount()
	distance := slices.Repeat([]int{endless}, f.BlockCount())
	var reached []*ir.Block
	for _, b := range f.Blocks {
		if b.Terminator().Op == ir.Return {
			distance[b.ID] = 0
			reached = append(reached, b)
		}
	}
	for ; len(reached) > 0; reached = reached[1:] {
		for _, pred := range reached[0].Preds {
			if distance[pred.ID] == endless {
				distance[pred.ID] = distance[reached[0].ID] + 1
				reached = append(reached, pred)
			}
		}
	}
	return distance
}
