package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// reuseReads replaces a read by an equal one that every way to it has made, as the second a[i] in
// "a[i] < b[j] ? a[i] : b[j]". LLVM does that for neither gathers nor masked loads.
func reuseReads(f *ir.Function) {
	const remembered = 32
	cfg, replaced := f.Sort(), ir.Replacements{}
	atEnd := make([][]*ir.Value, f.BlockCount())
	for _, b := range cfg.Order {
		known := knownOnEntry(cfg, b, atEnd)
		for _, v := range b.Values {
			replaced.ApplyTo(v)
			switch {
			case v.Op == ir.Barrier || v.Op == ir.Fence || v.Op == ir.Update || isVolatile(v):
				known = nil
			case v.Op == ir.Write:
				known = slices.DeleteFunc(known, func(read *ir.Value) bool { return conflict(f, read, v) })
			case v.Op == ir.Read && !v.NeedsLockstep():
				same := func(read *ir.Value) bool { return read.Type == v.Type && slices.Equal(read.Args, v.Args) }
				if i := slices.IndexFunc(known, same); i >= 0 {
					replaced[v] = known[i]
				} else if o := f.StaticObject(v.Args[0]); o != nil && o.Shadow == nil && o.Space != ir.Private {
					known = append(known[max(len(known)-remembered, 0):], v)
				}
			}
		}
		atEnd[b.ID] = known
	}
	replaced.Apply(f)
}

// knownOnEntry returns the reads that all predecessors know. None enters a loop, whose back edge knows nothing yet,
// and none leaves one, after which it would differ between lanes that left in different rounds.
func knownOnEntry(cfg *ir.CFG, b *ir.Block, atEnd [][]*ir.Value) []*ir.Value {
	if len(b.Preds) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(atEnd[b.Preds[0].ID]), func(read *ir.Value) bool {
		return cfg.LoopOf(read.Block) != cfg.LoopOf(b) ||
			slices.ContainsFunc(b.Preds[1:], func(pred *ir.Block) bool { return !slices.Contains(atEnd[pred.ID], read) })
	})
}
