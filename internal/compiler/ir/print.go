package ir

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Format says how to print functions, in the text that [Parse] describes.
type Format struct {
	Positions bool
	// Comment, if set, gives a remark for each instruction's line.
	Comment func(*Value) string
}

// String returns the function's text, without positions.
func (f *Function) String() string { return Format{}.Text(f) }

// String returns the instruction, or the constant. It numbers values, blocks and objects by their IDs.
func (v *Value) String() string {
	p := newPrinter(Format{})
	if v.Op == Const {
		return p.constant(v, Void)
	}
	return p.instruction(v)
}

// Text prints the functions, and then declares the others that they call.
// Values and blocks are numbered in order. Functions that do not verify can be printed too.
func (format Format) Text(functions ...*Function) string {
	p := newPrinter(format)
	var texts []string
	var callees []*Function
	for _, f := range functions {
		texts = append(texts, p.function(f))
		for v := range f.Values {
			callee, ok := v.Aux.(*Function)
			if ok && !slices.Contains(functions, callee) && !slices.Contains(callees, callee) {
				callees = append(callees, callee)
			}
		}
	}
	for _, callee := range callees {
		texts = append(texts, header(callee)+"\n")
	}
	return strings.Join(texts, "\n")
}

type printer struct {
	Format
	objectNames map[*Object]string
	taken       map[string]bool

	// These are of the current function, and nil outside any.
	f      *Function
	values map[*Value]int
	blocks map[*Block]int
}

func newPrinter(format Format) *printer {
	return &printer{Format: format, objectNames: map[*Object]string{}, taken: map[string]bool{noObject: true}}
}

func header(f *Function) string {
	text := "func " + quoteName(f.Name) + "(" + joinTypes(f.Params) + ")"
	if len(f.Results) > 0 {
		text += " (" + joinTypes(f.Results) + ")"
	}
	return text
}

func joinTypes(list []Type) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

func quoteName(name string) string {
	if name == "" || strings.ContainsFunc(name, endsWord) {
		return strconv.Quote(name)
	}
	return name
}

// enter numbers the values and blocks of f.
func (p *printer) enter(f *Function) {
	p.f = f
	p.values = map[*Value]int{}
	p.blocks = map[*Block]int{}
	for i, b := range f.Blocks {
		p.blocks[b] = i
	}
	for v := range f.Values {
		if v.Type != Void {
			p.values[v] = len(p.values)
		}
	}
}

func (p *printer) function(f *Function) string {
	if len(f.Blocks) == 0 {
		return header(f) + "\n"
	}
	p.enter(f)
	lines := append([]string{header(f) + " {"}, p.declarations()...)
	for _, b := range f.Blocks {
		lines = append(lines, p.block(b)+":")
		for _, v := range b.Values {
			lines = append(lines, "  "+p.instruction(v)+p.comment(v))
		}
	}
	return strings.Join(lines, "\n") + "\n}\n"
}

func (p *printer) comment(v *Value) string {
	if p.Comment == nil || p.Comment(v) == "" {
		return ""
	}
	return " // " + p.Comment(v)
}

// label names a value or a block. A question mark shows one that is not in the function.
func label[T comparable](prefix string, numbers map[T]int, item T, id int) string {
	if n, ok := numbers[item]; ok {
		return prefix + strconv.Itoa(n)
	}
	if numbers != nil {
		prefix += "?"
	}
	return prefix + strconv.Itoa(id)
}

func (p *printer) block(b *Block) string { return label("b", p.blocks, b, b.ID) }

func (p *printer) instruction(v *Value) string {
	text := v.Op.String()
	if v.Type != Void {
		text = label("v", p.values, v, v.ID) + ":" + v.Type.String() + " = " + text
	}
	if details := p.details(v); len(details) > 0 {
		text += "[" + strings.Join(details, " ") + "]"
	}
	if operands := p.operands(v); len(operands) > 0 {
		text += " " + strings.Join(operands, ", ")
	}
	return text + p.position(v.Pos)
}

func (p *printer) operands(v *Value) []string {
	var operands []string
	for i, arg := range v.Args {
		switch {
		case arg == nil:
			operands = append(operands, "<nil>")
		case arg.Op == Const:
			operands = append(operands, p.constant(arg, impliedType(v, i)))
		default:
			operands = append(operands, label("v", p.values, arg, arg.ID))
		}
	}
	switch {
	case v.Block == nil:
	case v.Op.IsTerminator():
		for _, succ := range v.Block.Succs {
			operands = append(operands, p.block(succ))
		}
	case v.Op == Phi && len(v.Args) == len(v.Block.Preds):
		// The order of a block's predecessors depends on how passes edited the graph, so the text sorts them.
		preds := slices.SortedStableFunc(slices.Values(v.Block.Preds), func(a, b *Block) int {
			return cmp.Compare(p.blocks[a], p.blocks[b])
		})
		incoming := make([]string, len(preds))
		for i, pred := range preds {
			incoming[i] = p.block(pred) + ": " + operands[v.Block.PredIndex(pred)]
		}
		return incoming
	}
	return operands
}

// impliedType is the type of a number that is argument i of v and names no type.
func impliedType(v *Value, i int) Type {
	switch signature := ops[v.Op].signature; {
	case signature == sameInt, signature == sameReal, v.Op == Phi, v.Op == Select:
		return v.Type
	case v.Op == Atomic, v.Op == Update && i > 2:
		return v.Type
	case v.Op == Barrier, v.Op == Fence:
		return I32
	case v.Op.IsComparison() && len(v.Args) == 2:
		if other := v.Args[1-i]; other != nil && other.Op != Const {
			return other.Type
		}
	}
	return I64
}

func (p *printer) constant(v *Value, implied Type) string {
	switch {
	case v.Type == I1:
		return strconv.FormatBool(v.Int != 0)
	case v.Type == Ptr && v.Int == 0:
		return "null"
	case v.Type == Obj && v.Int == 0:
		return "@" + noObject
	case v.Type == Obj && p.f != nil && v.Int < uint64(len(p.f.Objects)):
		return p.object(p.f.Objects[v.Int])
	case v.Type == implied:
		return number(v.Type, v.Int)
	}
	return number(v.Type, v.Int) + ":" + v.Type.String()
}

// number prints bits in hexadecimal where decimal would be hard to read, or would lose a NaN's payload.
func number(t Type, bits uint64) string {
	const readable = 1 << 24
	if t.IsFloat() {
		if x := t.Float(bits); !math.IsNaN(x) {
			return strconv.FormatFloat(x, 'g', -1, int(t.Bits()))
		}
	} else if n := t.Signed(bits); -readable < n && n < readable {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%#x", bits)
}

func (p *printer) position(pos *Pos) string {
	if pos == nil || !p.Positions {
		return ""
	}
	return fmt.Sprintf(" at %s:%d:%d in %s", quoteName(pos.File), pos.Line, pos.Column, quoteName(pos.Function)) +
		p.position(pos.Caller)
}
