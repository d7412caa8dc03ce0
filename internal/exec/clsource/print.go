package clsource

import (
	_ "embed" // for the prelude
	"fmt"
	"slices"
	"strings"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

//go:embed prelude.cl
var prelude string

// Entry is the name of every printed kernel.
const Entry = "checked"

// A Dialect describes what a device's compiler accepts and needs.
type Dialect struct {
	Doubles, LongAtomics bool
	// PTX says that the compiler takes NVIDIA's inline assembly. Its mem_fence reaches no further than the
	// work-group.
	PTX bool
	// CPU says that the compiler runs a work-group as loops over the code between barriers.
	CPU bool
	// ExactDivision says that the program asks for correctly rounded division and square roots.
	ExactDivision bool
}

// A Kernel is the printed source, with what the host must know to run it.
type Kernel struct {
	Source string
	Params []Param
	// Written has the objects that it may write.
	Written map[*ir.Object]bool
	// LocalSize is the bytes of the local variables that it declares.
	LocalSize uint64
	// FencesDevice says that the kernel orders memory between groups. It is then best built as the newest OpenCL C.
	FencesDevice bool
	Log
}

// An UnsupportedError says why a kernel cannot be printed.
type UnsupportedError struct {
	Pos    *ir.Pos // may be nil
	Reason string  // "it uses ..."
}

func (u *UnsupportedError) Error() string { return u.Reason }

type printer struct {
	Kernel
	*Template
	Dialect
	Shape
	f         *ir.Function
	exact     map[*ir.Value]bool // the operations that cannot overflow
	pinsJoins bool               // see leave

	declared map[string]bool // parameters and objects, by name
	// The parts of the text, in order.
	globals, params, variables, body strings.Builder
	constantBytes                    uint64
	tables                           map[*ir.Object]bool // the objects among the globals
	unsupported                      *UnsupportedError
}

// Print prints the kernel for the launches that have the given shape and that the facts cover. The views are those
// that ShapeOf was given.
func (t *Template) Print(facts *prove.Facts, shape Shape, views []*memory.View, dialect Dialect) (*Kernel, error) {
	p := &printer{
		Template: t, Dialect: dialect, Shape: shape,
		declared: map[string]bool{}, tables: map[*ir.Object]bool{},
	}
	p.f, p.exact = t.specialise(facts, shape, views)
	p.Written = p.f.Accessed(ir.Write, ir.Update)
	p.planLog()
	p.f.Sort()
	p.pinsJoins = p.CPU && p.f.Has(ir.Barrier)
	if p.pinsJoins {
		p.variables.WriteString("\tvolatile int joined;\n")
	}
	for _, b := range p.f.Blocks {
		p.block(b)
	}
	if p.unsupported != nil {
		return nil, p.unsupported
	}
	var text strings.Builder
	for _, macro := range []struct {
		name string
		set  bool
	}{{"DOUBLES", p.Doubles}, {"LONG_ATOMICS", p.LongAtomics}, {"PTX", p.PTX}, {"LOG", len(p.sites) > 0}} {
		if macro.set {
			fmt.Fprintf(&text, "#define WITH_%s\n", macro.name)
		}
	}
	fmt.Fprintf(&text, "%s\n%s__kernel %s\nvoid %s(%s) {\n%s%s}\n",
		prelude, &p.globals, p.groupAttribute(), Entry, strings.TrimSuffix(p.params.String(), ","),
		&p.variables, &p.body)
	p.Source = text.String()
	return &p.Kernel, nil
}

func (p *printer) refuse(v *ir.Value, reason string) {
	if p.unsupported == nil {
		p.unsupported = &UnsupportedError{v.Pos, reason}
	}
}

func (p *printer) line(format string, args ...any) { fmt.Fprintf(&p.body, "\t"+format+"\n", args...) }

func (p *printer) variable(t ir.Type, name string) {
	fmt.Fprintf(&p.variables, "\t%s %s;\n", typeNames[t], name)
}

// when prints statements that run only if a condition holds.
func (p *printer) when(condition string, then func()) {
	if condition == "true" {
		then()
		return
	}
	p.line("if (%s) {", condition)
	then()
	p.line("}")
}

func (p *printer) block(b *ir.Block) {
	fmt.Fprintf(&p.body, "b%d:;\n", b.ID)
	bundles := p.bundle(b)
	for _, v := range b.Values {
		if v.Type != ir.Void && v.Type != ir.Tuple {
			p.variable(v.Type, name(v))
		}
		isDouble := func(v *ir.Value) bool { return v.Type == ir.F64 }
		if isDouble(v) || slices.ContainsFunc(v.Args, isDouble) {
			p.needDoubles(v)
		}
		switch group := bundles[v]; {
		case group == nil:
			p.statement(v)
		case group.leader == v:
			p.move(group)
		}
	}
}

func (p *printer) statement(v *ir.Value) {
	switch v.Op {
	case ir.Phi:
		// The predecessors assign to a second variable. That way all phis of a block change at once, and only on
		// the edge that is taken.
		p.variable(v.Type, "next_"+name(v))
		p.line("%s = next_%[1]s;", name(v))
	case ir.Jump, ir.Branch:
		p.leave(v.Block)
	case ir.Return:
		p.line("return;")
	case ir.Update:
		p.update(v)
	case ir.Clear:
		p.clear(v)
	case ir.Barrier:
		// The work-group functions exchange values in local memory across a barrier without flags, so every barrier
		// fences local memory.
		p.line("barrier(%s);", fenceFlags(v.Args[0], ir.FenceLocal))
	case ir.Fence:
		p.fence(v, v.Aux.(ir.Atomicity).Scope, fenceFlags(v.Args[0], 0))
	case ir.Notify:
		p.notify(v)
	case ir.Call:
		p.call(v)
	default:
		p.line("%s = %s;", name(v), p.expression(v))
	}
}

// leave prints the end of a block: the assignments for the successors' phis, and the gotos.
func (p *printer) leave(b *ir.Block) {
	// PoCL treats a branch as uniform if its paths first join in a block that is also reached past other barriers.
	// All work-items would then follow the first one through a check. A volatile store makes the paths join sooner.
	if p.pinsJoins && slices.ContainsFunc(b.Values, isGuarded) {
		p.line("joined = %d;", b.ID)
	}
	for _, succ := range b.Succs {
		for _, phi := range succ.Phis() {
			p.line("next_%s = %s;", name(phi), name(phi.Args[succ.PredIndex(b)]))
		}
	}
	if len(b.Succs) > 1 {
		p.line("if (%s) goto b%d;", name(b.Terminator().Args[0]), b.Succs[0].ID)
	}
	p.line("goto b%d;", b.Succs[len(b.Succs)-1].ID)
}

func isGuarded(v *ir.Value) bool {
	return v.Op == ir.Notify || v.Op.IsAccess() && !v.Args[2].IsConst(1)
}

const allFences = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"

func fenceFlags(flags *ir.Value, least uint64) string {
	if flags.Op != ir.Const {
		return allFences
	}
	// Images are printed as buffers, and copies as ordinary accesses.
	if flags.Int&ir.FenceCopies != 0 {
		return allFences
	}
	if flags.Int&ir.FenceImages != 0 {
		least |= ir.FenceGlobal
	}
	spellings := [...]string{"0", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", allFences}
	return spellings[(flags.Int|least)&(ir.FenceLocal|ir.FenceGlobal)]
}

const usesSubGroups = "it uses sub-groups, whose size and functions differ from one vendor to the next"

func (p *printer) fence(v *ir.Value, scope ir.Scope, flags string) {
	switch {
	case v.IsWavefrontBarrier():
		p.refuse(v, usesSubGroups)
	case scope == ir.DeviceScope && strings.Contains(flags, "GLOBAL"):
		p.FencesDevice = true
		p.line("FENCE_DEVICE();")
	default:
		p.line("mem_fence(%s);", flags)
	}
}

func (p *printer) call(v *ir.Value) {
	callee := v.Aux.(*ir.Function)
	spelling, results := builtins.Spell(callee), callee.Results
	for i, t := range results {
		p.variable(t, resultName(v, i))
	}
	var args []string
	rest := v.Args
	for _, param := range spelling.Params {
		args = append(args, fmt.Sprintf("(%s)(%s)", param.Type, names(rest[:param.Lanes])))
		rest = rest[param.Lanes:]
	}
	if last := len(results) - 1; spelling.Stores {
		args = append(args, fmt.Sprintf("(__private %s *)&%s", signedNames[results[last]], resultName(v, last)))
		results = results[:last]
	}
	p.line("{ %s result = %s(%s);", vectorName(results[0], len(results)), spelling.Name, strings.Join(args, ", "))
	for i := range results {
		p.line("%s = result%s;", resultName(v, i), laneName(i, len(results)))
	}
	p.line("}")
}

func resultName(call *ir.Value, i int) string { return fmt.Sprintf("%s_%d", name(call), i) }
