package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Coverage is counted by probes. A probe starts as a Mark, which the checks pass over as they do a debugger's, so that
// it changes no finding. Once the checks are in place it becomes a Notify, which the engines count like a known bug.
//
// Each block has one probe for all the lines that start in it. A branch has another for the work-items that go its
// first way; the rest of the block's go the second.

// CoverageTopic is that of a probe's notices. Their argument is the number of its counter, a constant.
var CoverageTopic = ir.NewTopic[struct{ Counter uint64 }]("coverage")

// Probes says what the counters of a module stand for.
type Probes struct {
	Counters  int // how many there are
	Functions []ProbedFunction
}

// A ProbedFunction is a function of the source. Its first line counts its calls.
type ProbedFunction struct {
	Declaration *ir.Pos
	Lines       []ProbedLine
	Branches    []ProbedBranch
}

// A ProbedLine is a place at which a line starts. A line has several if control can come to it in several ways.
type ProbedLine struct {
	Pos     *ir.Pos
	Counter int
}

// A ProbedBranch has the counters of the work-items that reach a branch, and of those that go its first way.
type ProbedBranch struct {
	Pos            *ir.Pos
	Reached, Taken int
}

// AddProbes adds probes to a module as a front end has made it.
func AddProbes(module *ir.Module) *Probes {
	probes := new(Probes)
	for _, f := range module.Functions {
		if len(f.Blocks) > 0 && !onlyCallsKernel(module, f) {
			probes.add(f)
		}
	}
	return probes
}

// onlyCallsKernel reports whether f is an entry that fetches the arguments for a kernel which is a function of its own.
func onlyCallsKernel(module *ir.Module, f *ir.Function) bool {
	i := slices.IndexFunc(module.Kernels, func(k *ir.Kernel) bool { return k.Entry == f })
	return i >= 0 && slices.ContainsFunc(f.Blocks[0].Values, func(v *ir.Value) bool {
		callee, isCall := v.Aux.(*ir.Function)
		return isCall && callee.Name == module.Kernels[i].Name
	})
}

func (p *Probes) add(f *ir.Function) {
	body, _ := prologue(f)
	starts := findStatements(f.Sort(), body)
	if len(starts) == 0 {
		return
	}
	probed := ProbedFunction{Declaration: declarationOf(f, starts)}
	counters := map[*ir.Block]int{}
	counterOf := func(b *ir.Builder) int {
		if _, has := counters[b.Block]; !has {
			counters[b.Block] = p.emit(b, f.Bool(true))
		}
		return counters[b.Block]
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if len(starts) > 0 && v == starts[0] {
			probed.Lines = append(probed.Lines, ProbedLine{v.Pos, counterOf(b)})
			starts = starts[1:]
		}
		if isDecision(v) {
			probed.Branches = append(probed.Branches, ProbedBranch{v.Pos, counterOf(b), p.emit(b, v.Args[0])})
		}
		return v
	})
	p.Functions = append(p.Functions, probed)
}

// isDecision reports whether v is a branch that the source has.
func isDecision(v *ir.Value) bool { return v.Op == ir.Branch && v.Pos != nil && v.Int&ir.Implicit == 0 }

// emit appends a probe, and returns the number of its counter.
func (p *Probes) emit(b *ir.Builder, condition *ir.Value) int {
	b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Probe, Offset: uint64(p.Counters)}, condition)
	p.Counters++
	return p.Counters - 1
}

// NotifyProbes turns the probes of a checked kernel into notices.
func NotifyProbes(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Mark || v.Aux.(ir.Marker).Kind != ir.Probe {
			return v
		}
		CoverageTopic.Emit(b, v.Args[0], b.Const(ir.I64, v.Aux.(ir.Marker).Offset))
		return nil
	})
}
