package prove

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A Surveyor finds bounds on what the launches of one kernel write. It is kept apart from the kernel's Prover because
// it follows the offset of every write. The Prover's keys would then depend on more arguments, and be equal less often.
type Surveyor struct{ prover *Prover }

// NewSurveyor prepares the analysis of a kernel in object form.
func NewSurveyor(kernel *ir.Function) *Surveyor { return &Surveyor{prepare(kernel, isWrite)} }

func isWrite(v *ir.Value) bool { return v.Op == ir.Write || v.Op == ir.Update }

// Written returns, for each object, a range outside which a launch writes nothing. Clearing an object does not count.
func (s *Surveyor) Written(launch *engine.Launch) []memory.Range {
	a := s.prover.analyse(launch, nil, nil)
	written := make([]memory.Range, len(a.f.Objects))
	for v := range a.f.Values {
		if !isWrite(v) || !a.reached[v.Block.ID] {
			continue
		}
		offset := a.at(v.Args[1], v.Block, recomputeDepth)
		if offset.empty() || offset.hi < 0 {
			continue
		}
		targets, _ := a.f.Targets(v.Args[0])
		for _, o := range targets {
			i := slices.Index(a.f.Objects, o)
			end := min(uint64(offset.hi)+v.AccessType().Size(), launch.Objects[i].Fields[ir.FieldSize])
			r := memory.Range{Start: uint64(max(offset.lo, 0)), End: end}
			switch old := written[i]; {
			case r.Start >= r.End:
			case old.End == 0:
				written[i] = r
			default:
				written[i] = memory.Range{Start: min(old.Start, r.Start), End: max(old.End, r.End)}
			}
		}
	}
	return written
}
