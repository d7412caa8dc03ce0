package ir

import (
	"slices"
	"strconv"
	"strings"
)

// A body parses one function. A name may be used before the line that defines it, so there are two passes. The
// first reads the start of every line, where names are defined, and the second reads the rest.
type body struct {
	*parser
	f     *Function
	lines []*line

	declared map[string]bool
	blocks   map[string]*Block
	values   map[string]*Value
	block    *Block // the latest
	phis     []parsedPhi
}

// A parsedPhi has its arguments in the order of the text.
type parsedPhi struct {
	*Value
	from []*Block
	line *line
}

func (b *body) parse() error {
	b.declared = map[string]bool{}
	b.blocks = map[string]*Block{}
	b.values = map[string]*Value{}
	finish := make([]func(), len(b.lines))
	for i, l := range b.lines {
		finish[i] = b.define(l)
		if l.err != nil {
			return l.err
		}
	}
	for i, l := range b.lines {
		finish[i]()
		if l.end() != nil {
			return l.err
		}
	}
	for _, phi := range b.phis {
		phi.orderArgs()
		if phi.line.err != nil {
			return phi.line.err
		}
	}
	return nil
}

// define reads the start of a line, and returns the function that reads the rest.
func (b *body) define(l *line) (finish func()) {
	switch {
	case l.peek(1) == ":" && l.peek(2) == "":
		b.block = b.f.NewBlock()
		defineName(l, b.blocks, l.name("a block"), b.block)
		l.expect(":")
		return func() {}
	case l.peek(1) != ":" && (l.peek(0) == "object" || l.peek(0) == "var"):
		o := b.defineObject(l)
		return func() { b.objectFacts(l, o) }
	}
	v := b.defineValue(l)
	return func() {
		b.details(l, v)
		b.operands(l, v)
		v.Pos = l.position()
	}
}

func defineName[T comparable](l *line, names map[string]T, name string, item T) {
	if _, taken := names[name]; taken {
		l.failf("%s is defined twice", name)
	}
	names[name] = item
}

func (b *body) defineObject(l *line) *Object {
	o := &Object{}
	if l.name("object or var") == "object" {
		b.f.Object(o)
	}
	name := l.name("a name")
	if !strings.HasPrefix(name, "@") || name == "@"+noObject {
		l.failf("%s cannot name an object", name)
	}
	defineName(l, b.declared, name, true)
	b.objects[name] = o
	o.Name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), "#")
	return o
}

func (b *body) defineValue(l *line) *Value {
	v := b.f.NewValue(Invalid, Void)
	if l.peek(1) == ":" || l.peek(1) == "=" {
		defineName(l, b.values, l.name("a value"), v)
		l.expect(":")
		v.Type = l.typ()
		l.expect("=")
	}
	v.Op = l.op()
	if b.block == nil {
		l.failf("an instruction before the first block")
		return v
	}
	return (&Builder{Block: b.block}).Append(v)
}

// A literal is a number whose type is not known before all of its instruction's arguments are.
type literal struct {
	index int
	text  string
}

func (b *body) operands(l *line, v *Value) {
	var literals []literal
	phi := parsedPhi{Value: v, line: l}
	for more := l.peek(0) != "" && (l.peek(0) != "at" || l.peek(2) != ":"); more; more = l.accept(",") {
		if v.Op == Phi {
			phi.from = append(phi.from, b.blockNamed(l))
			l.expect(":")
		}
		if v.Op == Jump || v.Op == Branch && len(v.Args) > 0 {
			if succ := b.blockNamed(l); succ != nil {
				v.Block.AddEdge(succ)
			}
			continue
		}
		word := l.name("an operand")
		arg := b.operand(l, word)
		if arg == nil {
			literals = append(literals, literal{len(v.Args), word})
		}
		v.Args = append(v.Args, arg)
	}
	for _, n := range literals {
		v.Args[n.index] = b.number(l, n.text, impliedType(v, n.index))
	}
	if v.Op == Phi {
		b.phis = append(b.phis, phi)
	}
}

func (b *body) blockNamed(l *line) *Block {
	name := l.name("a block")
	if b.blocks[name] == nil {
		l.failf("unknown block %s", name)
	}
	return b.blocks[name]
}

// operand returns what a word stands for, or nil if that must be a number of the implied type.
func (b *body) operand(l *line, word string) *Value {
	switch {
	case word == "true" || word == "false":
		return b.f.Bool(word == "true")
	case word == "null":
		return b.f.Const(Ptr, 0)
	case word == "@"+noObject:
		return b.f.NoObject()
	case strings.HasPrefix(word, "@"):
		index := slices.Index(b.f.Objects, b.objects[word])
		if index < 0 {
			l.failf("%s is not an object of this function", word)
		}
		return b.f.Const(Obj, uint64(index))
	case l.accept(":"):
		return b.number(l, word, l.typ())
	}
	return b.values[word]
}

func (b *body) number(l *line, text string, t Type) *Value {
	if t.IsFloat() && !strings.HasPrefix(text, "0x") {
		if x, err := strconv.ParseFloat(text, int(t.Bits())); err == nil {
			return b.f.Const(t, t.FromFloat(x))
		}
	} else if bits, err := strconv.ParseUint(text, 0, int(t.Bits())); err == nil {
		return b.f.Const(t, bits)
	} else if n, err := strconv.ParseInt(text, 0, int(t.Bits())); err == nil {
		return b.f.Const(t, uint64(n))
	}
	l.failf("%s is neither a value nor a number of type %v", text, t)
	return nil
}

// orderArgs puts the arguments in the order of the block's predecessors.
func (phi parsedPhi) orderArgs() {
	var args []*Value
	for _, pred := range phi.Block.Preds {
		if i := slices.Index(phi.from, pred); i >= 0 {
			args = append(args, phi.Args[i])
		}
	}
	if len(args) != len(phi.Block.Preds) || len(args) != len(phi.Args) {
		phi.line.failf("the phi must name each of its block's %d predecessors once", len(phi.Block.Preds))
	}
	phi.Args = args
}
