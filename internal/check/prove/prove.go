// Package prove decides, when a launch starts, which of a kernel's tests cannot fail in it.
//
// It runs the kernel once on intervals in place of numbers (abstract interpretation, after Cousot and
// Cousot), with the launch's own grid, sizes and arguments. Checks are ordinary comparisons in the
// IR, so a check that always passes is simply a comparison with one outcome.
package prove

import (
	"encoding/binary"
	"slices"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A Prover analyses launches of one kernel. It is safe for concurrent use.
type Prover struct {
	f          *ir.Function
	cfg        *ir.CFG
	relevant   [][]*ir.Value // by block ID: the integers that some question depends on
	questions  []*ir.Value
	accesses   []*ir.Value // that may be to local memory
	markings   []*ir.Value // that may change what a MayBeUnwritten asks about
	inputs     []int       // the value parameters' objects that relevant values read
	relations  [][]relation
	contenders []contender
	shared     []*sharedAccess
	orderings  []*ir.Value // the MayRace that ask whether the host must hear of fences and atomic operations
	stamped    []bool      // by object
	patterns   func() []*pattern
	idCopies   map[id][]*ir.Value // the values that may equal each id
}

// New prepares the analysis of a kernel in object form.
func New(kernel *ir.Function) *Prover { return prepare(kernel, func(*ir.Value) bool { return false }) }

// prepare also follows the offsets of some accesses that no question depends on.
func prepare(kernel *ir.Function, located func(access *ir.Value) bool) *Prover {
	p := &Prover{f: kernel.Clone()}
	for _, b := range p.f.Blocks {
		for _, succ := range b.Succs {
			if len(b.Succs) > 1 && len(succ.Preds) > 1 {
				p.f.SplitEdge(b, succ)
			}
		}
	}
	p.cfg = p.f.Sort()
	p.findSharedAccesses()
	p.findRelevant(located)
	p.findRelations()
	p.findContenders()
	p.patterns = sync.OnceValue(p.findPatterns)
	return p
}

func isInteger(t ir.Type) bool { return t.IsInt() || t == ir.Obj }

func isQuestion(v *ir.Value) bool {
	extension := (v.Op == ir.SExt || v.Op == ir.ZExt) && v.Args[0].Type != ir.I1
	return extension || ir.Eq <= v.Op && v.Op <= ir.MulOverflows || v.Op == ir.MayRace || v.Op == ir.MayBeUnwritten
}

func (p *Prover) findRelevant(located func(*ir.Value) bool) {
	needed := make([]bool, p.f.ValueCount())
	var need func(v *ir.Value)
	need = func(v *ir.Value) {
		if needed[v.ID] || !isInteger(v.Type) {
			return
		}
		needed[v.ID] = true
		if v.Op == ir.Read && p.f.Repeatable(v) && !slices.Contains(p.inputs, int(v.Args[0].Int)) &&
			p.f.StaticObject(v.Args[0]).Param != nil {
			p.inputs = append(p.inputs, int(v.Args[0].Int))
		}
		for _, arg := range v.Args {
			need(arg)
		}
	}
	for v := range p.f.Values {
		switch {
		case isQuestion(v):
			p.questions = append(p.questions, v)
			need(v)
		case v.Op == ir.Branch:
			need(v.Args[0])
		case v.Op == ir.Clear:
			p.markings = append(p.markings, v)
		case v.Op.IsAccess():
			if located(v) {
				need(v.Args[1])
			}
			if v.Op == ir.Write && mayMarkWritten(p.f, v) {
				p.markings = append(p.markings, v)
				for _, arg := range v.Args {
					need(arg)
				}
			}
			if o := p.f.StaticObject(v.Args[0]); o == nil || o.Space == ir.Local {
				p.accesses = append(p.accesses, v)
				need(v.Args[1])
			}
		}
	}
	for _, access := range p.shared {
		need(access.Args[1])
	}
	p.relevant = make([][]*ir.Value, p.f.BlockCount())
	for v := range p.f.Values {
		if needed[v.ID] {
			p.relevant[v.Block.ID] = append(p.relevant[v.Block.ID], v)
		}
	}
}

// AppendKey appends all that the analysis reads of a launch: equal keys give equal facts.
func (p *Prover) AppendKey(key []byte, launch *engine.Launch) []byte {
	grid := &launch.Grid
	key = append(key, byte(grid.Dimensions))
	for d := range grid.Dimensions {
		for _, n := range [...]uint64{grid.Offset[d], grid.Global[d], grid.Local[d]} {
			key = binary.AppendUvarint(key, n)
		}
	}
	for i, o := range p.f.Objects {
		if o.Param == nil || o.Immutable() {
			continue // the same in every launch, or a shadow that follows from its object
		}
		for _, n := range launch.Objects[i].Fields[ir.FieldSize:ir.FieldOrigins] {
			key = binary.AppendUvarint(key, n)
		}
	}
	for _, i := range p.inputs {
		key = append(key, launch.Objects[i].Bytes()...)
	}
	return key
}
