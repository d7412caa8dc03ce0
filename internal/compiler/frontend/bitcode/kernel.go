package bitcode

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// widestAlignment is that of long16, and so of every __local argument.
const widestAlignment = 128

// kernel translates a kernel, and wraps it in a function that takes its arguments from objects.
func (m *importer) kernel(source llvm.Value) *ir.Kernel {
	name := source.Name()
	m.at = m.position(source, name)
	k := &ir.Kernel{Signature: ir.Signature{Name: name, Pos: m.at}, Entry: &ir.Function{Name: name + ".entry"}}
	body := m.function(source)
	m.translatePending()
	m.readAttributes(&k.Signature, source)

	b := &ir.Builder{Func: k.Entry, Block: k.Entry.NewBlock()}
	var args scalars
	for i, parameter := range source.Parameters() {
		o := m.parameterObject(source, i, parameter)
		k.Params = append(k.Params, o.Param)
		args = append(args, m.argument(b, o, parameter.Type())...)
	}
	b.Call(body, args...)
	b.Emit(ir.Return, ir.Void)
	m.created = append(m.created, k.Entry)
	return k
}

// argument returns the value of a parameter that has the object.
func (m *importer) argument(b *ir.Builder, o *ir.Object, typ llvm.Type) scalars {
	if o.Param.Kind == ir.ImageParam {
		description := &ir.Object{Name: o.Name, Param: o.Param, Space: ir.Constant, Size: image.DescriptionSize, Align: ir.I64.Size()}
		return scalars{emit.Image(b, o, description)}
	}
	address := b.EmitAux(ir.Addr, ir.Ptr, o)
	switch extent := (ir.Extent{Align: o.Align, Space: o.Space}); {
	case o.Param.Kind == ir.SamplerParam:
		return scalars{b.Reinterpret(emit.LoadLanes(b, address, extent, ir.I64, 1)[0], m.laneType(typ))}
	case typ.Kind() == llvm.PointerKind:
		return scalars{address}
	default:
		return m.read(b, address, extent, typ, allLanes)
	}
}

var imageType = regexp.MustCompile(`^image[123]d(_array|_buffer|_msaa|_depth)*_t$`)

var imageAccesses = map[string]ir.Mode{"read_only": ir.Reads, "write_only": ir.Writes, "read_write": ir.Reads | ir.Writes}

func (m *importer) attached(function llvm.Value, name string) llvm.Node {
	return function.Attached(m.context.NodeKind(name))
}

func (m *importer) parameterObject(kernel llvm.Value, i int, parameter llvm.Value) *ir.Object {
	param := &ir.Param{
		Index:      i,
		Name:       cmp.Or(m.attached(kernel, "kernel_arg_name").Operand(i).Text(), fmt.Sprint("arg", i)), // bitcode and SPIR-V need have none
		TypeName:   m.attached(kernel, "kernel_arg_type").Operand(i).Text(),
		Qualifiers: m.attached(kernel, "kernel_arg_type_qual").Operand(i).Text(),
	}
	o := &ir.Object{Name: param.Name, Param: param}
	if variable := m.declared[kernel][param.Name]; variable != nil {
		o.Type, o.Pos = variable.Type, variable.Pos
	}
	base := m.attached(kernel, "kernel_arg_base_type").Operand(i).Text()
	switch {
	case base == "sampler_t":
		param.Kind, param.Size = ir.SamplerParam, image.SamplerSize
		o.Space, o.Size, o.Align = ir.Constant, param.Size, param.Size
		return o
	case imageType.MatchString(base):
		if kind, _ := image.ParseKind(base); kind == 0 {
			m.refuse("this device has no %s", base)
		}
		param.Kind, param.Space, param.ImageType = ir.ImageParam, ir.Global, base
		param.Access = imageAccesses[m.attached(kernel, "kernel_arg_access_qual").Operand(i).Text()]
		o.Space, o.Align, o.Type = ir.Global, 1, nil
		return o
	}
	typ := parameter.Type()
	if byValue := kernel.ByValueType(i); !byValue.IsNil() {
		typ = byValue
	}
	if o.Type == nil {
		o.Type = numbersNamed(cmp.Or(base, param.TypeName))
	} else if typ.Kind() == llvm.PointerKind {
		o.Type = o.Type.Element
	}
	param.Type = o.Type
	if typ.Kind() != llvm.PointerKind {
		param.Kind, param.Size = ir.ValueParam, m.layout.Size(typ)
		o.Space, o.Size, o.Align = ir.Constant, param.Size, max(m.layout.Align(typ), kernel.ParameterAlignment(i))
		return o
	}
	param.Kind, param.Space = ir.BufferParam, m.space(parameter)
	o.Space, o.Align = param.Space, 1 // only the launch knows how a buffer is aligned
	if o.Space == ir.Local {
		param.Kind, o.Align = ir.LocalParam, widestAlignment
	}
	return o
}

func (m *importer) readAttributes(signature *ir.Signature, kernel llvm.Value) {
	signature.NonUniform = kernel.StringAttribute("uniform-work-group-size") != "true"
	var attributes []string
	for _, name := range []string{"reqd_work_group_size", "work_group_size_hint"} {
		sizes := m.attached(kernel, name).Operands()
		if len(sizes) != 3 {
			continue
		}
		x, y, z := sizes[0].AsValue().Bits(), sizes[1].AsValue().Bits(), sizes[2].AsValue().Bits()
		attributes = append(attributes, fmt.Sprintf("%s(%d,%d,%d)", name, x, y, z))
		if name == "reqd_work_group_size" {
			signature.RequiredGroupSize = [3]uint64{x, y, z}
		}
	}
	if hint := m.attached(kernel, "vec_type_hint").Operands(); len(hint) == 2 {
		typ := hint[0].AsValue().Type()
		name := m.infer(typ).Name
		if lane := m.laneType(typ); lane.IsInt() && !strings.HasPrefix(name, "half") && hint[1].AsValue().IsZero() {
			name = "u" + name
		}
		attributes = append(attributes, "vec_type_hint("+name+")")
	}
	signature.Attributes = strings.Join(attributes, " ")
}
