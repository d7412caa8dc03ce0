package interp

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A Prober is a host that watches whole wavefronts.
type Prober interface {
	engine.Host
	// Probe delivers the ir.Notify whose Int is n, for some lanes of a wavefront of the running group.
	// It gives the two arguments after the condition by lane. They are valid only during the call.
	Probe(n uint64, wavefront int, lanes uint64, a, b *[MaxWidth]uint64)
}

// CompileProbed is Compile for a kernel in which each ir.Notify is a probe: it has three arguments, and its
// condition is not looked at. The hosts of its runners must be Probers.
func CompileProbed(f *ir.Function, width int) (engine.Program, error) {
	p, err := Compile(f, width)
	if err != nil {
		return nil, err
	}
	entry := p.(*program).entry
	seen := map[*block]bool{entry: true}
	for work := []*block{entry}; len(work) > 0; work = work[1:] {
		b := work[0]
		for i := range b.code {
			if in := &b.code[i]; in.value.Op == ir.Notify {
				in.execute = (*wavefront).probe
				b.steps[i].routine = routineNone
			}
		}
		for _, e := range b.edges {
			if !seen[e.to] {
				seen[e.to] = true
				work = append(work, e.to)
			}
		}
	}
	return p, nil
}

func (w *wavefront) probe(in *instruction, lanes mask) {
	w.host.(Prober).Probe(in.value.Int, w.first/w.width, uint64(lanes), w.vector(in.args[1]), w.vector(in.args[2]))
}
