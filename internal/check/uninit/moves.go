package uninit

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Some poison may be stored to global memory without a finding, and stays unwritten there (see history.go). Telling it
// from other poison takes code, which only those stores get that such poison can reach. This file finds them.

// A moveGraph has the ways by which bits may come to a kernel's stores to global memory without being computed with.
// A node is an *ir.Value, a private or local *ir.Object, or the *check.Access of one of those stores.
type moveGraph struct {
	onwards map[any][]any
	stores  []*check.Access
	// reads are the nodes that read buffers, and variables are those that start unwritten in every launch.
	reads     []*check.Access
	variables []any
}

func newMoveGraph(f *ir.Function, list []*check.Access, accesses map[*ir.Value]*check.Access) *moveGraph {
	g := &moveGraph{onwards: map[any][]any{}}
	var work []any
	link := func(from, to any) {
		if g.onwards[from] == nil {
			work = append(work, from)
		}
		g.onwards[from] = append(g.onwards[from], to)
	}
	storedIn := map[*ir.Object][]*ir.Value{}
	for _, a := range list {
		if !replaces(a) {
			continue
		}
		for _, o := range a.Targets {
			storedIn[o] = append(storedIn[o], a.Args[3])
		}
		if slices.ContainsFunc(a.Targets, isShared) && a.Args[3].Op != ir.Const && !isPadding(a) {
			g.stores = append(g.stores, a)
			link(a.Args[3], a)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		switch node := work[0].(type) {
		case *ir.Object:
			g.variables = append(g.variables, node)
			for _, stored := range storedIn[node] {
				link(stored, node)
			}
		case *ir.Value:
			for _, source := range g.sourcesOf(f, node, accesses[node]) {
				link(source, node)
			}
		}
	}
	return g
}

// sourcesOf returns the nodes whose bits v may take over. The access is nil unless v is one.
func (g *moveGraph) sourcesOf(f *ir.Function, v *ir.Value, access *check.Access) (sources []any) {
	if v.Op == ir.Undef {
		g.variables = append(g.variables, v)
	}
	for _, operand := range movedOperands(v) {
		sources = append(sources, operand)
	}
	if access == nil {
		return sources
	}
	if slices.ContainsFunc(access.Targets, func(o *ir.Object) bool { return check.IsBuffer(f, o) }) {
		g.reads = append(g.reads, access)
	}
	for _, o := range access.Targets {
		if !isShared(o) {
			sources = append(sources, o)
		}
	}
	return sources
}

// movedOperands returns the operands whose bits v passes on as they are. Shifts by whole bytes and changes of width
// count, since that is how values are packed into words and taken out again.
func movedOperands(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.Phi, ir.And, ir.Or, ir.Bitcast, ir.Trunc, ir.ZExt, ir.SExt, ir.Recall:
		return v.Args
	case ir.Select:
		return v.Args[1:]
	case ir.Shuffle:
		return v.Args[:1]
	}
	if v.Op.IsShift() {
		if count, known := analysis.Constant(v.Args[1]); known && count%8 == 0 {
			return v.Args[:1]
		}
	}
	return nil
}

// reachedFrom returns some nodes, and all that their bits may be moved to.
func (g *moveGraph) reachedFrom(nodes []any) map[any]bool {
	reached := map[any]bool{}
	for work := slices.Clone(nodes); len(work) > 0; work = work[1:] {
		if !reached[work[0]] {
			reached[work[0]] = true
			work = append(work, g.onwards[work[0]]...)
		}
	}
	return reached
}

// MovedParams says, for each of a kernel's count parameters, whether the kernel may move bits of its buffer to global
// memory. A launch in which such a buffer is not wholly written needs check.Options.MovesUnwritten.
func MovedParams(f *ir.Function, count int) []bool {
	moved := make([]bool, count)
	list, accesses := check.FindAccesses(f)
	for _, read := range newMoveGraph(f, list, accesses).reads {
		for _, o := range read.Targets {
			if o.IsBuffer() {
				moved[o.Param.Index] = true
			}
		}
	}
	return moved
}

// planMoves decides which values need a history, and which stores may leave poison in global memory. It adds the
// shadows for both.
func (u *pass) planMoves(f *ir.Function, list []*check.Access) {
	isUnused := func(a *check.Access) bool { return mayBeUnused(a) && slices.ContainsFunc(a.Targets, isShared) }
	storesUnused := slices.ContainsFunc(list, isUnused)
	if !u.options.MovesUnwritten && !storesUnused && !f.Has(ir.Find) {
		return
	}
	g := newMoveGraph(f, list, u.accesses)
	var reads []any
	for _, a := range g.reads {
		// Whether a buffer that is found by its address is wholly written shows only while the kernel runs.
		if u.options.MovesUnwritten || slices.Contains(a.Targets, f.Objects[0]) {
			reads = append(reads, a.Value)
		}
	}
	fromBuffers := g.reachedFrom(reads)
	u.hasHistory = fromBuffers
	if storesUnused {
		u.hasHistory = g.reachedFrom(slices.Concat(reads, g.variables))
	}
	for _, node := range g.variables {
		if o, isObject := node.(*ir.Object); isObject && u.hasHistory[o] {
			f.AddShadow(ir.Shadow{Of: o, Field: history, Granule: 1, Width: 1})
		}
	}
	for _, a := range g.stores {
		if fromBuffers[a] || u.hasHistory[a] && mayBeUnused(a) {
			u.mayLand[a] = true
			addLandingShadows(f, a, u.options.MovesUnwritten || mayBeUnused(a))
		}
	}
}

func isShared(o *ir.Object) bool { return check.IsShared(o.Space) }

// replaces reports whether an access stores its operand, whatever was there before.
func replaces(a *check.Access) bool {
	return a.Mode()&ir.Reads == 0 || a.Op == ir.Update && a.Aux.(ir.Atomicity).Kind == ir.AtomicExchange
}

func mayBePadding(a *check.Access) bool { return a.Op == ir.Write && a.Int&ir.MaybePadding != 0 }

func mayBeUnused(a *check.Access) bool { return a.Op == ir.Write && a.Int&ir.MaybeUnused != 0 }

// isPadding reports whether an access stores bytes that surely belong to no member.
func isPadding(a *check.Access) bool { return mayBePadding(a) && !mayBeUnused(a) }
