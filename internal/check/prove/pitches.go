package prove

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// In lockstep, a wavefront of a group such as 16 by 16 spans several rows. With an index like
//
//	y * width + x
//
// the JIT can load each row whole only if it knows the distance between the rows, and otherwise has to gather. So for
// such launches the facts include each known factor of an unknown number, here width, and the code gets it as a
// constant. If the factor keeps changing, Facts.Join forgets it, and the code gathers after all.

// A pitch is what the facts know about one multiplication. The zero pitch knows nothing.
type pitch struct {
	known   bool
	operand int // which of the two has the value
	value   int64
}

// widestWavefront is the most work-items that any device runs in lockstep.
const widestWavefront = 64

// findProducts lists the multiplications that may have a pitch.
func (p *Prover) findProducts() {
	for _, values := range p.relevant {
		for _, v := range values {
			if v.Op == ir.Mul && v.Args[0].Op != ir.Const && v.Args[1].Op != ir.Const {
				p.products = append(p.products, v)
			}
		}
	}
}

// findPitches returns the pitch of each product. The facts must have their orders.
func (a *launchAnalysis) findPitches(facts *Facts) []pitch {
	pitches := make([]pitch, len(a.products))
	local := a.launch.Grid.Local
	spansRows := local[0] < widestWavefront && engine.Volume(local) > local[0]
	inLockstep := slices.ContainsFunc(facts.orders, func(order uint64) bool { return order&ir.InLockstep != 0 })
	if !spansRows || !inLockstep {
		return pitches
	}
	for i, product := range a.products {
		if !a.reached[product.Block.ID] {
			continue
		}
		for operand := range product.Args {
			factor, other := a.intervalOf(product.Args[operand]), a.intervalOf(product.Args[1-operand])
			if factor.lo == factor.hi && other.lo < other.hi {
				pitches[i] = pitch{true, operand, factor.lo}
			}
		}
	}
	return pitches
}

// covers reports whether code that relies on p is right where other holds.
func (p pitch) covers(other pitch) bool { return !p.known || p == other }

// fixPitches makes the known factors constants, in a clone of the prover's kernel.
func (p *Prover) fixPitches(f *ir.Function, facts *Facts) {
	known := map[int]pitch{} // by value ID
	for i, product := range p.products {
		if facts.pitches[i].known {
			known[product.ID] = facts.pitches[i]
		}
	}
	if len(known) == 0 {
		return
	}
	for v := range f.Values {
		if pitch, ok := known[v.ID]; ok {
			v.Args[pitch.operand] = f.Const(v.Type, uint64(pitch.value))
		}
	}
}
