package ir

import (
	"encoding/hex"
	"maps"
	"strings"
)

// Parse reads functions from text, in which a comment runs from // to the end of the line.
// It does not verify them.
//
//	func fill() {
//	  object @out global align 4 param 0 buffer
//	b0:
//	  v0:i64 = info[size] @out
//	  jump b1
//	b1:
//	  v1:i64 = phi b0: 0, b1: v3
//	  v2:i1 = ult v1, v0
//	  write @out, v1, v2, 1.5:f32 at fill.cl:3:12 in fill
//	  v3:i64 = add v1, 4
//	  branch v2, b1, b2
//	b2:
//	  return
//	}
//
//	func sincos(f32) (f32, f32)
//
// Values and blocks may have any names. Brackets hold an instruction's Int and then its Aux.
// A number has the type that its operation implies, or else I64, unless it names another;
// in hexadecimal it gives bits. The other constants are true, false, null, @none and @name.
//
// An "object" line adds to [Function.Objects], and a "var" line does not. Later functions see the name
// too. A suffix such as #1 is no part of [Object.Name]. After the space come, in this order and each optional:
//
//	size N  align N  param INDEX value|buffer|local  data HEX  link AT @target OFFSET ...
//	shadow @of FIELD WIDTH per GRANULE
//
// The text does not hold any [DataType], nor what a [Param] says only for the host's sake.
func Parse(text string) ([]*Function, error) {
	lines, err := scan(text)
	if err != nil {
		return nil, err
	}
	p := &parser{functions: map[string]*Function{}, objects: map[string]*Object{}, topics: maps.Clone(topics)}
	var functions []*Function
	var bodies []*body
	for len(lines) > 0 {
		b := &body{parser: p, f: &Function{}}
		if lines, err = b.split(lines); err != nil {
			return nil, err
		}
		functions = append(functions, b.f)
		bodies = append(bodies, b)
	}
	for _, b := range bodies {
		if err := b.parse(); err != nil {
			return nil, err
		}
	}
	return functions, nil
}

// A parser holds the names that a text's functions share.
type parser struct {
	functions map[string]*Function
	objects   map[string]*Object
	topics    map[string]*Topic
}

// split reads a function's header from the first line, keeps the lines of its body for later, and returns the lines
// after the function.
func (b *body) split(lines []*line) (rest []*line, err error) {
	l := lines[0]
	l.expect("func")
	b.f.Name = l.name("a name")
	b.f.Params = l.typeList()
	if l.peek(0) == "(" {
		b.f.Results = l.typeList()
	}
	if b.functions[b.f.Name] != nil {
		l.failf("function %s is defined twice", b.f.Name)
	}
	b.functions[b.f.Name] = b.f
	defined := l.accept("{")
	if l.end() != nil || !defined {
		return lines[1:], l.err
	}
	for i, last := range lines {
		if last.accept("}") {
			b.lines = lines[1:i]
			return lines[i+1:], last.end()
		}
	}
	l.failf("function %s has no closing brace", b.f.Name)
	return nil, l.err
}

func (p *parser) object(l *line) *Object {
	name := l.name("an object")
	if p.objects[name] == nil {
		l.failf("unknown object %s", name)
	}
	return p.objects[name]
}

// topic returns the topic that was declared with a name. For any other name it makes up a topic that takes any
// arguments, which is useful in tests.
func (p *parser) topic(name string) *Topic {
	if p.topics[name] == nil {
		p.topics[name] = &Topic{name: name, variadic: true}
	}
	return p.topics[name]
}

func (l *line) field() Field { return Field(l.oneOf("a field", fieldNames)) }

// objectFacts reads what follows the name in a declaration.
func (p *parser) objectFacts(l *line, o *Object) {
	o.Space = l.space()
	o.Size = l.uintAfter("size", 0)
	o.Align = l.uintAfter("align", 1)
	if l.accept("param") {
		o.Param = &Param{Index: l.int(), Name: o.Name, Kind: ParamKind(l.oneOf("a kind of parameter", paramNames))}
		if o.Param.Kind == ValueParam {
			o.Param.Size = o.Size
		} else {
			o.Param.Space = o.Space
		}
	}
	if l.accept("data") {
		var err error
		if o.Data, err = hex.DecodeString(l.name("bytes")); err != nil {
			l.failf("bad data: %v", err)
		}
	}
	for l.accept("link") {
		o.Links = append(o.Links, Link{At: l.uint(), Target: p.object(l), Offset: l.uint()})
	}
	if l.accept("shadow") {
		o.Name = ""
		o.Shadow = &Shadow{Of: p.object(l), Field: l.field(), Width: l.uint(), Granule: l.uintAfter("per", 1)}
	}
	o.Pos = l.position()
}

// details reads v's Int and Aux.
func (p *parser) details(l *line, v *Value) {
	if !l.accept("[") {
		if v.Op == Fence {
			v.Aux = Atomicity{}
		}
		return
	}
	switch {
	case ops[v.Op].traits&hasInt == 0:
	case flagNames[v.Op] != nil:
		for bit, name := range flagNames[v.Op] {
			if name != "" && l.accept(name) {
				v.Int |= 1 << bit
			}
		}
	case v.Op == Info:
		v.Int = uint64(l.field())
	default:
		v.Int = l.uint()
	}
	v.Aux = p.aux(l, v.Op)
	l.expect("]")
}

func (p *parser) aux(l *line, op Op) any {
	switch auxExamples[op].(type) {
	case *Object:
		return p.object(l)
	case *Function:
		name := l.name("a function")
		if p.functions[name] == nil {
			l.failf("unknown function %s", name)
		}
		return p.functions[name]
	case Member:
		return Member{Name: l.name("a member"), Offset: l.uintAfter("offset", 0)}
	case Extent:
		return l.extent()
	case Atomicity:
		var a Atomicity
		if op != Fence {
			a.Kind = AtomicKind(l.oneOf("an atomic operation", atomicNames))
		}
		a.Explicit = l.accept("explicit")
		a.Sequential = l.accept("sequential")
		if l.accept("failure") {
			a.Failure = Order(l.oneOf("a memory order", orderNames))
		}
		if l.peek(0) != "]" {
			a.Order = Order(l.oneOf("a memory order", orderNames))
		}
		if l.peek(0) != "]" {
			a.Scope = Scope(l.oneOf("a scope", scopeNames))
		}
		return a
	case Notice:
		n := Notice{Topic: p.topic(l.name("a topic"))}
		if strings.HasPrefix(l.peek(0), `"`) {
			n.Text = l.name("a text")
		}
		if l.peek(0) != "]" {
			n.Extent = l.extent()
		}
		return n
	}
	return nil
}

func (l *line) extent() Extent {
	e := Extent{Volatile: l.accept("volatile")}
	e.Async = l.accept("async")
	for bit, name := range modeNames {
		if l.accept(name) {
			e.Mode |= 1 << bit
		}
	}
	e.Space = l.space()
	e.Size = l.uintAfter("size", 0)
	e.Align = l.uintAfter("align", 1)
	e.Type = AliasType(l.uintAfter("type", 0))
	return e
}
