package ir

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A kernel tells the host of something, such as a failed test or a call of printf, by a [Notify]. Its Aux is a
// [Notice], whose [Topic] says who receives it and what its arguments mean. The package that gives a kind of
// notice declares the topic once, with a struct that names the arguments in order:
//
//	type strayArgs struct {
//		Object ir.ObjectArg
//		Offset int64
//	}
//
//	var stray = ir.NewTopic[strayArgs]("stray")
//
// A pass then calls stray.Emit(b, condition, object, offset), and [Verify] checks the operands against the struct.
// An engine hands the host each argument as a word of 64 bits, and stray.Args(words).Offset reads one.

// A Notice says what a Notify is about.
type Notice struct {
	Topic  *Topic
	Text   string // whatever the topic says, such as printf's format or the name of a function
	Extent Extent // of the access in question, if any
	// Detail is a pointer to whatever else the receiver needs to know of this Notify, or nil. The IR's text omits it.
	Detail any
}

// A Topic is one kind of notice. Topics are compared by their addresses.
type Topic struct {
	name     string
	index    int
	params   []topicParam
	variadic bool // further arguments of any type may follow
	hasKey   bool
	key      int // the position of the KeyArg, if it has one
}

type topicParam struct {
	name string
	typ  Type // Void if any will do
}

// A TypedTopic is a topic whose arguments are the fields of the struct A. Each field has one of these types:
// [ObjectArg] for an Obj, int64 for an I64, unsafe.Pointer for the result of a [Locate], or uint64 or [KeyArg] for the
// bits of a value of any type. An embedded struct stands for its fields.
type TypedTopic[A any] struct{ *Topic }

// An ObjectArg is an argument of a notice that names an object.
type ObjectArg uint64

// Index returns the index of the object in a launch.
func (o ObjectArg) Index() uint32 { return uint32(o) }

// A KeyArg is an argument that sorts notices into classes. A topic has at most one, at any position. The notices of one
// Notify that agree in their first argument and in this key belong to one tally and have the same flags (see package
// check), so they may be counted without being classified.
type KeyArg uint64

var topicParamTypes = map[reflect.Type]Type{
	reflect.TypeFor[ObjectArg]():      Obj,
	reflect.TypeFor[KeyArg]():         Void,
	reflect.TypeFor[unsafe.Pointer](): I64,
	reflect.TypeFor[int64]():          I64,
	reflect.TypeFor[uint64]():         Void,
}

// topics has the declared topics by name, for the parser.
var topics = map[string]*Topic{}

// NewTopic declares a topic. It is for the declarations of package variables, and panics if the name is taken.
// The name stands for the topic in the IR's text.
func NewTopic[A any](name string) TypedTopic[A] {
	if topics[name] != nil {
		panic(fmt.Sprintf("the topic %q is declared twice", name))
	}
	topic := &Topic{name: name, index: len(topics) + 1}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[A]()) {
		if field.Anonymous {
			continue
		}
		typ, known := topicParamTypes[field.Type]
		if !known {
			panic(fmt.Sprintf("argument %s of the topic %q has an unsuitable type", field.Name, name))
		}
		if field.Type == reflect.TypeFor[KeyArg]() {
			if topic.hasKey {
				panic(fmt.Sprintf("the topic %q has two keys", name))
			}
			topic.hasKey = true
			topic.key = len(topic.params)
		}
		topic.params = append(topic.params, topicParam{field.Name, typ})
	}
	topics[name] = topic
	return TypedTopic[A]{topic}
}

// NewVariadicTopic is NewTopic for notices that have any number of further arguments after the fields of A.
func NewVariadicTopic[A any](name string) TypedTopic[A] {
	topic := NewTopic[A](name)
	topic.variadic = true
	return topic
}

// Args returns the words that an engine delivered with a notice as the topic's struct. It shares their memory.
func (t TypedTopic[A]) Args(words []uint64) *A {
	if len(t.params) == 0 {
		return new(A)
	}
	_ = words[len(t.params)-1]
	return (*A)(unsafe.Pointer(&words[0]))
}

// Rest returns the further arguments of a notice whose topic is variadic.
func (t *Topic) Rest(words []uint64) []uint64 { return words[len(t.params):] }

// Name returns what the IR's text calls the topic.
func (t *Topic) Name() string {
	if t == nil {
		return ""
	}
	return t.name
}

// Index returns a small number, for use in tables, that no other declared topic has.
// It is 0 for a topic that the parser made up.
func (t *Topic) Index() int { return t.index }

// Key returns the position of the topic's [KeyArg] among the arguments of a notice, if it has one.
func (t *Topic) Key() (position int, ok bool) { return t.key, t.hasKey }

// Matches reports whether v is a Notify with this topic.
func (t *Topic) Matches(v *Value) bool { return v.Op == Notify && v.Notice().Topic == t }

// Operand returns the value that a Notify with this topic passes for the field of the given name.
func (t *Topic) Operand(notify *Value, field string) *Value {
	i := slices.IndexFunc(t.params, func(p topicParam) bool { return p.name == field })
	if i < 0 {
		panic(fmt.Sprintf("the topic %q has no argument %s", t.name, field))
	}
	return notify.Args[1+i]
}

// Emit appends a Notify that tells the host of the arguments if the condition holds.
func (t *Topic) Emit(b *Builder, condition *Value, args ...*Value) *Value {
	return Notice{Topic: t}.Emit(b, condition, args...)
}

// WithText returns a notice of the topic that has a text.
func (t *Topic) WithText(text string) Notice { return Notice{Topic: t, Text: text} }

// WithExtent returns a notice of the topic that is about an access.
func (t *Topic) WithExtent(extent Extent) Notice { return Notice{Topic: t, Extent: extent} }

// Emit appends a Notify that tells the host of the notice and the arguments if the condition holds.
func (n Notice) Emit(b *Builder, condition *Value, args ...*Value) *Value {
	return b.EmitAux(Notify, Void, n, append([]*Value{condition}, args...)...)
}

// Notice returns the Aux of a Notify, and the zero Notice for any other value.
func (v *Value) Notice() Notice {
	notice, _ := v.Aux.(Notice)
	return notice
}

// accepts reports whether arguments of some types suit the topic.
func (t *Topic) accepts(types []Type) bool {
	if t == nil || len(types) < len(t.params) || len(types) > len(t.params) && !t.variadic {
		return false
	}
	for i, param := range t.params {
		if param.typ != Void && param.typ != types[i] {
			return false
		}
	}
	return !slices.Contains(types, Tuple)
}
