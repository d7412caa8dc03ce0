package opt

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
)

// Simplify folds constants, merges equal computations, straightens control flow and removes
// dead code, until nothing changes. It may remove what a check would report, so it runs after them.
func Simplify(f *ir.Function) {
	for size := -1; size != f.Size(); {
		size = f.Size()
		numberValues(f)
		RemoveDeadCode(f)
		removeUnreadObjects(f)
		simplifyBranches(f)
	}
}

// An expression identifies a computation.
type expression struct {
	op   ir.Op
	typ  ir.Type
	int  uint64
	args [3]*ir.Value
}

// numberValues folds each value, and reuses an equal one that dominates it.
func numberValues(f *ir.Function) {
	cfg := f.Sort()
	f.RemoveTrivialPhis()
	folder := &folder{cfg: cfg, known: make(map[expression]*ir.Value, f.Size())}
	ways := ways{cfg, make([]bool, f.BlockCount())}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Phi:
			return ways.settle(v, b.Block)
		case v.Op.IsTerminator():
			ways.leave(b.Block)
		}
		folder.Builder = b
		return folder.place(v)
	})
}

// ways knows which edges are left, as blocks are folded in order. Without that, a chain of
// branches that each decide the next would take a pass over the function for every link.
type ways struct {
	cfg     *ir.CFG
	reached []bool // by block ID
}

func (w ways) leave(b *ir.Block) {
	w.reached[b.ID] = len(b.Preds) == 0 || slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return w.open(pred, b) })
}

func (w ways) open(from, to *ir.Block) bool {
	if w.cfg.Rank(from) >= w.cfg.Rank(to) {
		return true // it is not folded yet
	}
	end := from.Terminator()
	decided := end.Op == ir.Branch && !end.IsPinned() && end.Args[0].Op == ir.Const
	return w.reached[from.ID] && (!decided || from.Succs[1-end.Args[0].Int] == to)
}

// settle returns the one value that a phi of block b can still have, or else the phi.
func (w ways) settle(phi *ir.Value, b *ir.Block) *ir.Value {
	var only *ir.Value
	for i, pred := range b.Preds {
		switch {
		case !w.open(pred, b):
		case w.cfg.Rank(pred) >= w.cfg.Rank(b) || only != nil && only != phi.Args[i]:
			return phi
		default:
			only = phi.Args[i]
		}
	}
	return cmp.Or(only, phi)
}

// place returns what stands for v, which is in no block: v, now appended, a simpler value, or nil.
func (s *folder) place(v *ir.Value) *ir.Value {
	if simpler := s.fold(v); simpler != v {
		return simpler
	}
	if !s.Func.Repeatable(v) {
		return s.Append(v)
	}
	key := expression{op: v.Op, typ: v.Type, int: v.Int}
	copy(key.args[:], v.Args)
	if earlier := s.known[key]; earlier != nil && s.cfg.Dominates(earlier.Block, s.Block) {
		return earlier
	}
	s.known[key] = v
	return s.Append(v)
}

// removeUnreadObjects removes the writes to local and private objects that nothing reads, not even a debugger.
func removeUnreadObjects(f *ir.Function) {
	if f.Has(ir.Mark) {
		return
	}
	read := f.Accessed(ir.Read, ir.Update)
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if v.Op != ir.Write && v.Op != ir.Clear {
				return false
			}
			o := f.StaticObject(v.Args[0])
			return o != nil && (o.Space == ir.Local || o.Space == ir.Private) && !read[o]
		})
	}
}

// RemoveDeadCode removes the values that no effect depends on.
func RemoveDeadCode(f *ir.Function) {
	live := make([]bool, f.ValueCount())
	var work []*ir.Value
	for v := range f.Values {
		if v.Op.HasEffect() {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			if !live[arg.ID] {
				live[arg.ID] = true
				work = append(work, arg)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !live[v.ID] })
	}
}
