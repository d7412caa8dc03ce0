package ir

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// noObject is the name of object 0.
const noObject = "none"

var (
	modeNames  = []string{"read", "write", "atomic"} // by bit
	orderNames = []string{"relaxed", "acquire", "release", "acqrel"}
	paramNames = []string{"value", "buffer", "local", "image", "sampler"}
	scopeNames = []string{"device", "group", "wavefront", "item"}

	atomicNames = []string{
		"load", "store", "exchange", "cmpxchg", "fadd", "fmin", "fmax",
		"add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax",
	}
)

// flagNames has the operations whose Int is a set of flags, and the word for each bit. An empty word is an unused bit.
var flagNames = [opCount][]string{
	Add: {"signed"}, Sub: {"signed"}, Mul: {"signed"}, SExt: {"small"},
	Branch: {"implicit", "pinned", "beyond", "expression"}, Barrier: {"anyround"}, Fence: {"barrier"},
	Read:   {"volatile", "inorder", "lockstep", "hidden", "synchronises", "seldom"},
	Store:  {"padding", "", "", "", "", "", "unused", "starts", "continues"},
	Write:  {"padding", "inorder", "lockstep", "hidden", "synchronises", "seldom", "unused", "starts", "continues"},
	Update: {"", "inorder", "lockstep", "hidden"},
}

func nameOf[N ~uint8 | ~uint64](names []string, n N) string {
	if uint64(n) < uint64(len(names)) {
		return names[n]
	}
	return strconv.FormatUint(uint64(n), 10)
}

// details returns the words that stand for v's Int and Aux.
func (p *printer) details(v *Value) []string {
	var words []string
	switch {
	case ops[v.Op].traits&hasInt == 0:
	case flagNames[v.Op] != nil:
		for bit, name := range flagNames[v.Op] {
			if v.Int>>bit&1 != 0 {
				words = append(words, name)
			}
		}
	case v.Op == Info:
		words = append(words, nameOf(fieldNames, v.Int))
	default:
		words = append(words, strconv.FormatUint(v.Int, 10))
	}
	switch aux := v.Aux.(type) {
	case nil:
	case *Object:
		if aux != nil {
			words = append(words, p.object(aux))
		}
	case *Function:
		words = append(words, quoteName(aux.Name))
	case Member:
		words = append(words, quoteName(aux.Name), "offset", strconv.FormatUint(aux.Offset, 10))
	case Extent:
		words = append(words, extentText(aux))
	case Atomicity:
		if v.Op != Fence {
			words = append(words, nameOf(atomicNames, aux.Kind))
		}
		words = append(words, orderingWords(aux)...)
	case Notice:
		words = append(words, quoteName(aux.Topic.Name()))
		if aux.Text != "" {
			words = append(words, strconv.Quote(aux.Text))
		}
		if aux.Extent != (Extent{}) {
			words = append(words, extentText(aux.Extent))
		}
	default:
		words = append(words, fmt.Sprintf("<%T>", aux))
	}
	return words
}

// orderingWords returns the words for all of an Atomicity but its Kind. It leaves out what has the zero value.
func orderingWords(a Atomicity) (words []string) {
	if a.Explicit {
		words = append(words, "explicit")
	}
	if a.Sequential {
		words = append(words, "sequential")
	}
	if a.Failure != Relaxed {
		words = append(words, "failure", nameOf(orderNames, a.Failure))
	}
	if a.Order != Relaxed || a.Scope != DeviceScope {
		words = append(words, nameOf(orderNames, a.Order))
	}
	if a.Scope != DeviceScope {
		words = append(words, nameOf(scopeNames, a.Scope))
	}
	return words
}

func extentText(e Extent) string {
	text := ""
	if e.Volatile {
		text = "volatile "
	}
	if e.Async {
		text += "async "
	}
	for bit, name := range modeNames {
		if e.Mode>>bit&1 != 0 {
			text += name + " "
		}
	}
	text += fmt.Sprintf("%v size %d align %d", e.Space, e.Size, e.Align)
	if e.Type != 0 {
		text += fmt.Sprintf(" type %d", e.Type)
	}
	return text
}

// object returns a name for o that no other object in the text has.
func (p *printer) object(o *Object) string {
	if name, ok := p.objectNames[o]; ok {
		return name
	}
	base := strings.Map(func(r rune) rune {
		if endsWord(r) || r == '#' {
			return '_'
		}
		return r
	}, o.Name)
	if o.Shadow != nil && o.Shadow.Of != nil {
		base = strings.ReplaceAll(p.object(o.Shadow.Of)[1:], "#", ".") + "." + nameOf(fieldNames, o.Shadow.Field)
	}
	name := base
	for n := 1; name == "" || p.taken[name]; n++ {
		name = base + "#" + strconv.Itoa(n)
	}
	p.taken[name] = true
	p.objectNames[o] = "@" + name
	return "@" + name
}

// declarations returns the lines that declare the function's Objects, and then any other objects that it mentions
// and that no earlier function has declared.
func (p *printer) declarations() []string {
	var objects []*Object
	if len(p.f.Objects) > 0 {
		objects = slices.Clone(p.f.Objects[1:])
	}
	listed := len(objects)
	mention := func(o *Object) {
		if o != nil && p.objectNames[o] == "" && !slices.Contains(objects, o) {
			objects = append(objects, o)
		}
	}
	for v := range p.f.Values {
		o, _ := v.Aux.(*Object)
		mention(o)
	}
	for i := 0; i < len(objects); i++ { //nolint:intrange // the list grows meanwhile
		for _, link := range objects[i].Links {
			mention(link.Target)
		}
		if shadow := objects[i].Shadow; shadow != nil {
			mention(shadow.Of)
		}
	}
	lines := make([]string, len(objects))
	for i, o := range objects {
		lines[i] = "  var "
		if i < listed {
			lines[i] = "  object "
		}
		lines[i] += p.object(o)
	}
	for i, o := range objects {
		lines[i] += p.objectFacts(o)
	}
	return lines
}

func (p *printer) objectFacts(o *Object) string {
	facts := []string{"", o.Space.String()}
	add := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	if o.Size != 0 {
		add("size %d", o.Size)
	}
	add("align %d", o.Align)
	if o.Param != nil {
		add("param %d %s", o.Param.Index, nameOf(paramNames, o.Param.Kind))
	}
	if len(o.Data) > 0 {
		add("data %s", hex.EncodeToString(o.Data))
	}
	for _, link := range o.Links {
		add("link %d %s %d", link.At, p.object(link.Target), link.Offset)
	}
	if s := o.Shadow; s != nil {
		add("shadow %s %s %d per %d", p.object(s.Of), nameOf(fieldNames, s.Field), s.Width, s.Granule)
	}
	return strings.Join(facts, " ") + p.position(o.Pos)
}
