package debug

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/expr"
	"clinic/internal/tool/debug/replay"
)

// probe returns the probe for the points that can be hit in any group, or nil if there are none.
//
// A probe is code that is added to the kernel, and notes the groups in which a point may be hit. For a breakpoint with
// the condition "i == 7", it is like "if (i == 7) note(group);" before the statement. It may note too many groups,
// since the interpreter decides in the end, but it must not miss one. If the point has a test of its hits, each
// work-item counts them instead, and tells its count when it ends. That count is exact unless the group is noted too.
func (l *launch) probe() *replay.Probe {
	var points []*boundPoint
	var key strings.Builder
	for _, bp := range l.points.all {
		if bp.inOneGroup || l.isSpent(bp) {
			continue
		}
		points = append(points, bp)
		if bp.watchpoint != nil {
			fmt.Fprintln(&key, bp.region.Address, bp.region.Size, bp.watchpoint.Reads, bp.watchpoint.Writes)
		} else {
			fmt.Fprintln(&key, bp.statements)
		}
		if bp.text != "" { // a compiled condition has the sizes of the grid in it as constants
			fmt.Fprintf(&key, "%p %q %v\n", l.program, bp.text, l.grid)
		}
		if bp.isCounted() {
			fmt.Fprintln(&key, "counted as", bp.id)
		}
	}
	if points == nil {
		return nil
	}
	return &replay.Probe{Key: key.String(), Insert: func(f *ir.Function) bool { return l.insertProbes(f, points) }}
}

// isCounted reports whether a probe counts the point's hits, because not each of them stops.
func (bp *boundPoint) isCounted() bool { return !bp.hitTest.PassesAll() && !bp.once }

// A prober adds the tests of some points to a kernel.
type prober struct {
	launch    *launch
	variables *trackedVariables
	counts    map[*boundPoint]*ir.Variable // the work-item's hits so far
	// touched says, for each watchpoint, whether an earlier component of the present access has overlapped its region.
	touched map[*boundPoint]*ir.Value
	reads   []*ir.Value // what the conditions read from memory
}

// insertProbes adds the test of each point after the statements or accesses at which it can be hit. It reports whether
// the tests depend on the order of the groups.
func (l *launch) insertProbes(f *ir.Function, points []*boundPoint) (serial bool) {
	p := &prober{
		launch: l, variables: trackVariables(f),
		counts: map[*boundPoint]*ir.Variable{}, touched: map[*boundPoint]*ir.Value{},
	}
	for _, bp := range points {
		p.counts[bp] = &ir.Variable{Type: ir.I64}
	}
	continued := map[*ir.Value]bool{}
	for v := range f.Values {
		continued[v] = v.Op.IsAccess() && continues(f, v)
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		p.variables.follow(b, v)
		if v.Op != ir.Return && !v.IsStatement() && !isSourceAccess(f, v) {
			return v
		}
		if v.Op != ir.Return {
			b.Append(v)
		}
		for _, bp := range points {
			switch {
			case v.Op == ir.Return:
				p.reportCount(b, bp)
			case bp.watchpoint != nil && v.Op.IsAccess() && bp.wants(v):
				p.probeAccess(b, bp, v, continued[v])
			case v.IsStatement() && slices.Contains(bp.statements, statementOf(v)):
				p.probeHit(b, bp, f.Bool(true))
			}
		}
		return v
	})
	p.variables.ssa.Finish()
	return p.readsWrittenMemory(f)
}

// readsWrittenMemory reports whether a condition may read global memory that the kernel writes. Other groups may then
// change it meanwhile. The function's phis must be complete.
func (p *prober) readsWrittenMemory(f *ir.Function) bool {
	written := f.Accessed(ir.Write, ir.Update)
	return slices.ContainsFunc(p.reads, func(read *ir.Value) bool {
		targets, _ := f.Targets(read.Args[0])
		return slices.ContainsFunc(targets, func(o *ir.Object) bool { return o.Space == ir.Global && written[o] })
	})
}

// probeHit emits the test of a point's condition, and notes or counts the hit. Reached says whether the point is hit
// apart from its condition.
func (p *prober) probeHit(b *ir.Builder, bp *boundPoint, reached *ir.Value) {
	holds, unsure := p.compileCondition(b, bp)
	if !bp.isCounted() {
		replay.ProbeTopic.Emit(b, b.All(reached, b.Op(ir.Or, holds, unsure)))
		return
	}
	replay.ProbeTopic.Emit(b, b.All(reached, unsure))
	ssa := &p.variables.ssa
	hit := b.Emit(ir.ZExt, ir.I64, b.All(reached, holds))
	ssa.Set(p.counts[bp], b.Block, b.Op(ir.Add, ssa.Get(p.counts[bp], b.Block), hit))
}

// compileCondition is expr.Compiler.Compile for the condition that a point has at the builder's place.
func (p *prober) compileCondition(b *ir.Builder, bp *boundPoint) (holds, unsure *ir.Value) {
	always := b.Func.Bool(true)
	if bp.text == "" {
		return always, b.Func.Bool(false)
	}
	if b.Pos == nil {
		return always, always
	}
	condition, err := p.launch.program.parseQuery(bp.text, b.Pos)
	if err != nil {
		return always, always
	}
	compiler := expr.NewCompiler(b)
	call := &callScope{group: &group{launch: p.launch}, at: b.Pos}
	return compiler.Compile(condition, &probeScope{call, p, compiler})
}

func (p *prober) reportCount(b *ir.Builder, bp *boundPoint) {
	if bp.isCounted() {
		count := p.variables.ssa.Get(p.counts[bp], b.Block)
		replay.CountTopic.Emit(b, b.NonZero(count), b.Const(ir.I64, uint64(bp.id)), count)
	}
}

// probeAccess emits the test of whether an access overlaps the watched region. As in the interpreter, an access to a
// vector or a struct is one hit, at its last component.
func (p *prober) probeAccess(b *ir.Builder, bp *boundPoint, access *ir.Value, continued bool) {
	object := access.Args[0]
	o := b.Func.StaticObject(object)
	if o != nil && (o.Space == ir.Private || (o.Space == ir.Local) != bp.region.Local) {
		return
	}
	// The access overlaps if it starts in the region, or at most reach bytes before it.
	// One unsigned comparison tests both.
	reach := access.AccessType().Size() - 1
	address := b.Op(ir.Add, b.Info(object, ir.FieldAddress), access.Args[1])
	distance := b.OpConst(ir.Sub, address, bp.region.Address-reach)
	overlaps := b.All(access.Args[2], b.OpConst(ir.ULt, distance, bp.region.Size+reach))
	p.touched[bp] = b.Op(ir.Or, cmp.Or(p.touched[bp], b.Func.Bool(false)), overlaps)
	if !continued {
		p.probeHit(b, bp, p.touched[bp])
		delete(p.touched, bp)
	}
}
