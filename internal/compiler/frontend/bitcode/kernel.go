package bitcode

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// widestAlignment is the alignment of long16. Every __local argument has it.
const widestAlignment = 128

// kernel translates a kernel, and wraps it in a function that takes its arguments from objects.
func (m *importer) kernel(source llvm.Value) *ir.Kernel {
	name := source.Name()
	m.at = m.position(source)
	k := &ir.Kernel{Signature: ir.Signature{Name: name, Pos: m.at}, Entry: &ir.Function{Name: name + ".entry"}}
	body := m.function(source)
	m.translatePending()
	m.readAttributes(&k.Signature, source)
	k.Entry.FiniteMath = source.StringAttribute(openclc.FiniteMathAttribute) != ""

	b := &ir.Builder{Func: k.Entry, Block: k.Entry.NewBlock()}
	var args scalars
	described := m.describedParameters(source)
	names := m.parameterNames(source, described)
	for i, parameter := range source.Parameters() {
		o := m.parameterObject(source, i, cmp.Or(names[i], fmt.Sprint("arg", i)), described[i])
		k.Params = append(k.Params, o.Param)
		args = append(args, m.argument(b, o, parameter.Type())...)
	}
	b.Call(body, args...)
	b.Emit(ir.Return, ir.Void)
	m.created = append(m.created, k.Entry)
	return k
}

// argument emits the code that gets a parameter's value from its object.
func (m *importer) argument(b *ir.Builder, o *ir.Object, typ llvm.Type) scalars {
	if o.Param.Kind == ir.ImageParam {
		description := &ir.Object{
			Name: o.Name, Param: o.Param, Space: ir.Constant, Size: image.DescriptionSize, Align: ir.I64.Size(),
		}
		return scalars{emit.Image(b, o, description)}
	}
	address := b.EmitAux(ir.Addr, ir.Ptr, o)
	extent := ir.Extent{Align: o.Align, Space: o.Space}
	switch {
	case o.Param.Kind == ir.SamplerParam:
		return scalars{b.Reinterpret(emit.LoadLanes(b, address, extent, ir.I64, 1)[0], m.laneType(typ))}
	case typ.Kind() == llvm.PointerKind:
		return scalars{address}
	default:
		return m.read(b, address, extent, typ, allLanes)
	}
}

var imageType = regexp.MustCompile(`^image[123]d(_array|_buffer|_msaa|_depth)*_t$`)

var imageAccesses = map[string]ir.Mode{
	"read_only": ir.Reads, "write_only": ir.Writes, "read_write": ir.Reads | ir.Writes,
}

// attached returns a function's metadata of the given name.
func (m *importer) attached(function llvm.Value, name string) llvm.Node {
	return function.Attached(m.context.NodeKind(name))
}

// parameterObject returns the object for parameter i of a kernel. For a pointer or an image, that is the memory to
// which it refers. For any other parameter, it is a constant object that holds the argument. described may be null.
func (m *importer) parameterObject(kernel llvm.Value, i int, name string, described llvm.Node) *ir.Object {
	parameter := kernel.Parameters()[i]
	info := func(name string) string { return m.attached(kernel, name).Operand(i).Text() }
	param := &ir.Param{
		Index:      i,
		Name:       name,
		TypeName:   info("kernel_arg_type"),
		Qualifiers: info("kernel_arg_type_qual"),
	}
	o := &ir.Object{Name: param.Name, Param: param}
	if variable := m.declared[kernel][param.Name]; variable != nil {
		o.Type = variable.Type
		o.Pos = variable.Pos
	} else if !described.IsNil() {
		o.Type = m.describe(described.Operand(variableType))
	}
	base := info("kernel_arg_base_type")
	switch {
	case base == "sampler_t":
		param.Kind = ir.SamplerParam
		holdArgument(o, image.SamplerSize, image.SamplerSize)
		return o
	case imageType.MatchString(base):
		if kind, _ := image.ParseKind(base); kind == 0 {
			m.refuse("this device has no %s", base)
		}
		param.Kind = ir.ImageParam
		param.Space = ir.Global
		param.ImageType = base
		param.Access = imageAccesses[info("kernel_arg_access_qual")]
		o.Space = ir.Global
		o.Align = 1
		o.Type = nil
		return o
	}
	typ := parameter.Type()
	if byValue := kernel.ByValueType(i); !byValue.IsNil() {
		typ = byValue
	}
	if o.Type == nil {
		o.Type = parseNumericType(cmp.Or(base, param.TypeName))
	} else if typ.Kind() == llvm.PointerKind {
		o.Type = o.Type.Element
	}
	param.Type = o.Type
	if typ.Kind() != llvm.PointerKind {
		param.Kind = ir.ValueParam
		holdArgument(o, m.layout.Size(typ), max(m.layout.Align(typ), kernel.ParameterAlignment(i)))
		return o
	}
	param.Kind = ir.BufferParam
	param.Space = m.space(parameter)
	o.Space = param.Space
	o.Align = 1 // only the launch knows how a buffer is aligned
	if o.Space == ir.Local {
		param.Kind = ir.LocalParam
		o.Align = widestAlignment
	}
	return o
}

// holdArgument makes a parameter's object the constant memory that holds its argument.
func holdArgument(o *ir.Object, size, align uint64) {
	o.Param.Size = size
	o.Space = ir.Constant
	o.Size = size
	o.Align = align
}

// readAttributes copies a kernel's attributes into its signature, also as the text of CL_KERNEL_ATTRIBUTES.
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
	if required := m.attached(kernel, "intel_reqd_sub_group_size").Operands(); len(required) == 1 {
		size := required[0].AsValue().Bits()
		if !slices.Contains(ir.SubGroupSizes, size) {
			m.refuse("this device has no sub-groups of %d work-items, only of %v", size, ir.SubGroupSizes)
		}
		signature.RequiredSubGroupSize = int(size)
		attributes = append(attributes, fmt.Sprintf("intel_reqd_sub_group_size(%d)", size))
	}
	signature.Attributes = strings.Join(attributes, " ")
}

// kernels translates the module's constructors, in the order in which they run, and the kernels for the host.
func (m *importer) kernels() (kernels []*ir.Kernel) {
	constructors := m.constructors()
	for _, function := range constructors {
		k := m.kernel(function)
		k.Constructs = true
		k.Name = "constructors"
		kernels = append(kernels, k)
	}
	for function := range m.module.Functions() {
		if function.IsKernel() && !function.IsDeclaration() && !slices.Contains(constructors, function) {
			kernels = append(kernels, m.kernel(function))
		}
	}
	return kernels
}

// constructors returns the functions that C++ for OpenCL has made to initialise variables at program scope. Clang
// makes one kernel for the plain variables, and a function that is no kernel for each variable of a template.
func (m *importer) constructors() (functions []llvm.Value) {
	const function = 1 // the member of an entry, after its priority
	for v := range m.module.Variables() {
		if v.Name() != "llvm.global_ctors" {
			continue
		}
		for i := range v.ContentType().PartCount() {
			functions = append(functions, v.Initializer().Part(i).Part(function))
		}
	}
	return functions
}
