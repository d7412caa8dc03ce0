package interp

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A long kernel has thousands of values, but few are alive at any one point. If each had a register of its own, the
// wavefronts of one group would not fit in the processor's cache. So values share a register if their lifetimes do not
// overlap, as in Poletto and Sarkar, "Linear scan register allocation" (1999).
//
// An instruction changes only the lanes that execute it. So the usual rules for one thread hold, although the lanes of
// a wavefront may stand in different blocks.

// A lifetime is the blocks, by rank, in which a value needs its register. The last one is included.
type lifetime struct {
	first, last int
	// escapes says that the value is a phi, or is used outside its block or by a phi.
	escapes bool
}

// findLifetimes returns the lifetime of each value that is no constant, by ID.
func (d *decoder) findLifetimes(spans []span) []lifetime {
	lifetimes := make([]lifetime, len(d.blockOf))
	for _, s := range spans {
		for _, v := range s.values {
			lifetimes[v.ID] = lifetime{first: s.rank, last: s.rank, escapes: v.Op == ir.Phi}
		}
	}
	for _, s := range spans {
		for _, v := range s.values {
			for i, arg := range v.Args {
				in, rank := v.Block, s.rank
				if v.Op == ir.Phi { // it is set at the end of each predecessor
					in = v.Block.Preds[i]
					if d.cfg.Rank(in) < 0 {
						continue
					}
					rank = d.lastRankOf(in)
					lifetimes[v.ID].extendTo(rank)
				}
				if arg.Op != ir.Const && (v.Op == ir.Phi || d.blockOf[arg.ID] != s.block) {
					lifetimes[arg.ID].extendTo(d.endOfUse(arg, in, rank))
				}
			}
		}
	}
	// In a loop with several ways in, a use may come before the definition in the order of the blocks.
	if slices.ContainsFunc(d.cfg.Loops, func(l *ir.Loop) bool { return l.Irreducible }) {
		for i := range lifetimes {
			if lifetimes[i].escapes {
				lifetimes[i].extendTo(0)
				lifetimes[i].extendTo(len(spans) - 1)
			}
		}
	}
	return lifetimes
}

func (l *lifetime) extendTo(rank int) {
	l.first = min(l.first, rank)
	l.last = max(l.last, rank)
	l.escapes = true
}

// endOfUse returns up to which rank a use keeps a value alive. A loop that does not define the value needs it again in
// its next round.
func (d *decoder) endOfUse(v *ir.Value, in *ir.Block, rank int) int {
	for loop := d.cfg.LoopOf(in); !d.cfg.Contains(loop, v.Block); loop = loop.Parent {
		rank = d.lastRankOf(loop.Blocks[len(loop.Blocks)-1])
	}
	return rank
}

// lastRankOf returns the rank of the last part of a block.
func (d *decoder) lastRankOf(b *ir.Block) int { return d.blockOf[b.Terminator().ID].rank }
