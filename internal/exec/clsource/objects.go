package clsource

import (
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
)

// Padding is the size in bytes of the widest access. An aligned read may go beyond an object's end, so all memory
// must be aligned to Padding and have a size that Padded gives.
const Padding = 16

// Padded rounds a size up to a multiple of Padding that is not zero.
func Padded(size uint64) uint64 { return max((size+Padding-1)/Padding, 1) * Padding }

// A ParamKind says what the host passes.
type ParamKind uint8

// The kinds.
const (
	BufferParam ParamKind = iota // the device's buffer in which the object lies
	StartParam                   // a ulong: where in that buffer
	LocalParam                   // local memory for the object
	BytesParam                   // Size bytes from At in the object, with zeros for any beyond its end
	FieldParam                   // a ulong: the object's ir.Field At
	OffsetParam                  // a ulong: the global offset in dimension At
	SizeParam                    // a ulong: the global size in dimension At
	GroupParam                   // a ulong: the FirstGroup of a Part in dimension At
	LogParam                     // the log's buffer
)

// A Param is a parameter of the printed kernel.
type Param struct {
	Kind     ParamKind
	Object   int
	At, Size uint64
}

// param returns the name of a parameter, which it adds if it is new.
func (p *printer) param(param Param, typeName, name string) string {
	if !p.declared[name] {
		p.declared[name] = true
		p.Params = append(p.Params, param)
		fmt.Fprintf(&p.params, "\n\t\t%s %s,", typeName, name)
	}
	return name
}

// readsParam reports whether v reads a fixed part of an argument that is passed by value.
func (p *printer) readsParam(v *ir.Value) bool {
	return v.Op == ir.Read && p.f.Repeatable(v) && p.f.StaticObject(v.Args[0]).Param != nil &&
		v.Args[1].Op == ir.Const && v.Args[2].IsConst(1)
}

func (p *printer) scalarParam(v *ir.Value) string {
	param := Param{BytesParam, int(v.Args[0].Int), v.Args[1].Int, v.Type.Size()}
	return p.param(param, typeNames[v.Type], fmt.Sprintf("value%d_%d_%s", param.Object, param.At, v.Type))
}

func (p *printer) index(o *ir.Object) int { return slices.Index(p.f.Objects, o) }

// choose returns a C expression that selects text(o) for whichever of some objects o the value object names.
func (p *printer) choose(object *ir.Value, among []*ir.Object, text func(*ir.Object) string) string {
	chosen := text(among[0])
	for _, o := range among[1:] {
		chosen = fmt.Sprintf("(%s == %d ? %s : %s)", name(object), p.index(o), text(o), chosen)
	}
	return chosen
}

// info returns the expression for an ir.Info. What only the launch knows of an object becomes a parameter.
func (p *printer) info(v *ir.Value) string {
	field := ir.Field(v.Int)
	targets, _ := p.f.Targets(v.Args[0])
	if v.Args[0].Op != ir.Const || len(targets) == 0 {
		targets = slices.Insert(targets, 0, p.f.Objects[0])
	}
	return p.choose(v.Args[0], targets, func(o *ir.Object) string {
		switch {
		case o == p.f.Objects[0]:
		case v.Type == ir.Obj:
			return fmt.Sprint(max(p.index(p.f.ShadowOf(o, field)), 0))
		case field == ir.FieldSize && o.Size > 0:
			return fmt.Sprint(o.Size, "UL")
		case field == ir.FieldAddress || field == ir.FieldSize || o.IsBuffer():
			param := Param{Kind: FieldParam, Object: p.index(o), At: v.Int}
			return p.param(param, "ulong", fmt.Sprint(field.String(), p.index(o)))
		}
		return "0"
	})
}

// tableBudget bounds the constant data that is printed into the source. It is half of the least constant memory
// that a device may have.
const tableBudget = 32 << 10

// space returns the address space in which an object lies on the device. Constant buffers
// lie in global memory, as devices limit their number and size.
func (p *printer) space(o *ir.Object) string {
	isTable := o.Immutable() && o.Param == nil && len(o.Links) == 0 && !p.Written[o]
	if isTable && !p.tables[o] && p.constantBytes+Padded(o.Size) <= tableBudget {
		p.tables[o] = true
		p.constantBytes += Padded(o.Size)
	}
	switch {
	case p.tables[o]:
		return "__constant"
	case o.Space == ir.Local:
		return "__local"
	case o.Space == ir.Private || o.Immutable() && o.Param != nil:
		return "__private"
	default:
		return "__global"
	}
}

// pointer returns the name of a pointer to an object's bytes, which it declares if it is new.
func (p *printer) pointer(o *ir.Object) string {
	i := p.index(o)
	name, space := fmt.Sprint("object", i), p.space(o)
	if p.declared[name] {
		return name
	}
	p.declared[name] = true
	array := fmt.Sprintf("%s uchar %s[%d] __attribute__((aligned(%d)))", space, name, Padded(o.Size), Padding)
	var start string
	switch passed := fmt.Sprint("passed", i); {
	case space == "__constant":
		data := make([]byte, max(len(o.Data), 1)) // C has no empty list
		copy(data, o.Data)
		fmt.Fprintf(&p.globals, "%s = %s;\n", array, strings.TrimPrefix(fmt.Sprintf("%#v", data), "[]byte"))
		return name
	case space == "__global":
		typeName := "__global uchar *"
		if !p.Written[o] && !p.aliased && !p.volatile[o] {
			typeName = "const __global uchar *restrict"
		}
		start = p.param(Param{Kind: BufferParam, Object: i}, typeName, passed) + " + " +
			p.param(Param{Kind: StartParam, Object: i}, "ulong", fmt.Sprint("at", i))
	case space == "__local" && o.Size == 0:
		start = p.param(Param{Kind: LocalParam, Object: i}, "__local uint4 *", passed)
	case o.Param != nil:
		fmt.Fprintf(&p.globals, "typedef struct { uint4 words[%d]; } value%d_t;\n", Padded(o.Size)/Padding, i)
		start = "&" + p.param(Param{BytesParam, i, 0, Padded(o.Size)}, fmt.Sprintf("value%d_t", i), passed)
	default:
		if o.Space == ir.Local {
			p.LocalSize += Padded(o.Size)
		}
		fmt.Fprintf(&p.variables, "\t%s;\n", array)
		return name
	}
	fmt.Fprintf(&p.variables, "\t%s uchar *%s = (%[1]s uchar *)%[3]s;\n", space, name, start)
	return name
}

// A place is where an access goes if its object is one of those in an address space.
type place struct {
	space    string
	start    string // a pointer to bytes
	volatile bool
}

// atEachPlace prints an access once for each address space that its object may be in, as
// a pointer cannot choose between those. The statements run if the access's condition holds.
func (p *printer) atEachPlace(access *ir.Value, emit func(place)) {
	object := access.Args[0]
	targets, _ := p.f.Targets(object)
	for _, space := range []string{"__global", "__constant", "__local", "__private"} {
		among := slices.DeleteFunc(slices.Clone(targets), func(o *ir.Object) bool { return p.space(o) != space })
		if len(among) == 0 {
			continue
		}
		condition := name(access.Args[2])
		if len(among) < len(targets) {
			var tests []string
			for _, o := range among {
				tests = append(tests, fmt.Sprint(name(object), " == ", p.index(o)))
			}
			condition += " && (" + strings.Join(tests, " || ") + ")"
		}
		volatile := slices.ContainsFunc(among, func(o *ir.Object) bool { return p.volatile[o] })
		p.when(condition, func() { emit(place{space, p.choose(object, among, p.pointer), volatile}) })
	}
}

func (p *printer) clear(v *ir.Value) {
	o := p.f.StaticObject(v.Args[0])
	p.line("for (uint i = 0; i < %d; i++) ((__private any_uint *)%s)[i] = 0;", (o.Size+3)/4, p.pointer(o))
}
