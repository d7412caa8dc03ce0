package bitcode

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A translator translates the body of one function.
type translator struct {
	*importer
	b *ir.Builder

	values  map[llvm.Value]scalars
	objects map[llvm.Value]*ir.Object // the object of each alloca, and of each parameter that is passed byval
	marked  map[llvm.Value]bool       // the allocas that have an llvm.lifetime.start
	blocks  map[llvm.Block]*ir.Block
	exposed []*ir.Object // the variables whose addresses are taken

	// folded is an operation that Clang has folded to poison, and that the next poison operand therefore stands for.
	// See recoverFolded.
	folded *ir.Value
}

// translate fills f with the body of an LLVM function.
func (m *importer) translate(source llvm.Value, f *ir.Function) {
	m.module.Materialize(source)
	t := &translator{
		importer: m,
		b:        &ir.Builder{Func: f},
		values:   map[llvm.Value]scalars{},
		objects:  map[llvm.Value]*ir.Object{},
		marked:   map[llvm.Value]bool{},
		blocks:   map[llvm.Block]*ir.Block{},
	}
	t.moveTo(source)
	t.declareVariables(source)
	t.describeResult(source)
	order := t.reversePostorder(source.EntryBlock())
	for _, block := range order {
		t.openBlock(block)
	}
	t.b.Block = f.Blocks[0]
	t.receiveArguments(source)
	for _, block := range order {
		t.translateBlock(block)
	}
	if !t.library {
		t.markExpressions()
	}
}

// moveTo gives the position of v, if it has one, to the values that are emitted next and to errors.
func (t *translator) moveTo(v llvm.Value) {
	if pos := t.position(v); pos != nil {
		t.at = pos
		t.b.Pos = pos
	}
}

// declareVariables makes an object for each variable and temporary of a function.
func (t *translator) declareVariables(source llvm.Value) {
	types := map[*ir.Object]llvm.Type{}
	declare := func(v llvm.Value, typ llvm.Type, align uint64) {
		t.objects[v] = &ir.Object{Space: ir.Private, Size: t.layout.Size(typ), Align: align}
		types[t.objects[v]] = typ
		if !t.library && isAddressTaken(v) {
			t.exposed = append(t.exposed, t.objects[v])
		}
	}
	for i, param := range source.Parameters() {
		if typ := source.ByValueType(i); !typ.IsNil() {
			declare(param, typ, source.ParameterAlignment(i))
		}
	}
	if source.IsKernel() {
		t.declared[source] = map[string]*ir.Object{}
	}
	for block := range source.Blocks() {
		for v := range block.Instructions() {
			if v.Operation() == llvm.OpAlloca {
				if count := v.Operand(0); count.Kind() != llvm.IntegerValue || count.Bits() != 1 {
					t.moveTo(v)
					t.refuse("allocating private memory at run time is not supported")
				}
				declare(v, v.AllocatedType(), v.Alignment())
			}
			switch intrinsicName(v) {
			case "lifetime.start":
				t.marked[v.Operand(1)] = true
			case "dbg.declare":
				t.nameVariable(v, source)
			}
		}
	}
	// This comes last, so that infer knows all the structs that the function's debug information describes.
	for o, typ := range types {
		if o.Type == nil {
			o.Type = t.infer(typ)
		}
	}
}

// nameVariable gives an object the name, type and position that a call of llvm.dbg.declare has for it.
func (t *translator) nameVariable(declaration, function llvm.Value) {
	variable := declaration.Operand(1).AsNode()
	typ := t.describe(variable.Operand(variableType))
	storage := declaration.Operand(0).AsNode().Operand(0).AsValue()
	o := t.objects[storage]
	if o == nil && typ != nil && slices.Index(function.Parameters(), storage) == 0 {
		// The variable is the function's result, which it builds in its caller's memory.
		o = &ir.Object{Space: ir.Private, Size: typ.Size}
		t.b.Func.Returned = o
	}
	if o == nil || typ == nil || typ.Size != o.Size {
		return
	}
	o.Name = variable.Operand(variableName).Text()
	o.Type = typ
	o.Pos = t.position(declaration)
	if byName := t.declared[function]; byName != nil && byName[o.Name] == nil {
		byName[o.Name] = o
	}
}

// describeResult records the source's type of a function's result. It does not if the code returns the result in a
// form that does not fit that type.
func (t *translator) describeResult(source llvm.Value) {
	f := t.b.Func
	typ := t.describe(source.Attached(t.debug).Operand(subprogramType).Operand(signatureTypes).Operand(0))
	if typ == nil || typ.Size == 0 {
		return
	}
	result := source.ContentType().ResultType()
	if len(f.Results) == 0 {
		// The result must then be returned in memory, to which the first parameter points.
		if len(f.Params) == 0 || f.Params[0] != ir.Ptr {
			return
		}
	} else if t.layout.Size(result) != typ.Size {
		return
	}
	f.Result = &ir.Object{Space: ir.Private, Size: typ.Size, Type: typ}
	for _, c := range t.shape(result) {
		f.ResultOffsets = append(f.ResultOffsets, c.offset)
	}
}

// receiveArguments emits a function's arguments. One that is passed byval is copied into a variable of the function's
// own.
func (t *translator) receiveArguments(source llvm.Value) {
	var count uint64
	for _, param := range source.Parameters() {
		for _, c := range t.shape(param.Type()) {
			t.values[param] = append(t.values[param], t.b.EmitInt(ir.Argument, c.typ, count))
			count++
		}
	}
	for _, param := range source.Parameters() {
		if o := t.objects[param]; o != nil {
			own := t.allocate(param)
			extent := ir.Extent{Align: o.Align}
			emit.Copy(t.b, own, extent, t.scalar(param), extent, o.Size)
			t.values[param] = scalars{own}
		}
	}
}

// allocate returns the address of a variable. It starts the variable's life, unless an llvm.lifetime.start will.
func (t *translator) allocate(v llvm.Value) *ir.Value {
	if !t.marked[v] {
		t.b.EmitAux(ir.Begin, ir.Void, t.objects[v])
	}
	return t.b.EmitAux(ir.Addr, ir.Ptr, t.objects[v])
}

// operand returns the components of a value. The caller must not change them.
func (t *translator) operand(v llvm.Value) scalars {
	if components, ok := t.values[v]; ok {
		return components
	}
	switch v.Kind() {
	case llvm.IntegerValue, llvm.RealValue:
		t.values[v] = scalars{t.b.Const(t.laneType(v.Type()), v.Bits())}
		return t.values[v]
	case llvm.VariableValue:
		return scalars{t.b.EmitAux(ir.Addr, ir.Ptr, t.variable(v))}
	case llvm.ExpressionValue:
		return t.compute(v)
	case llvm.FunctionValue:
		t.refuse(noFunctionPointers)
	}
	typ := v.Type()
	if typ.PartCount() == 0 && v.IsUndefined() && t.folded != nil && t.folded.Type == t.laneType(typ) {
		return scalars{t.folded}
	}
	if v.IsUndefined() || v.IsZero() {
		return t.zeros(t.scalarTypes(typ))
	}
	if typ.PartCount() == 0 || v.Part(0).IsNil() {
		t.refuse("this value is not supported: %v", v)
	}
	var components scalars
	for i := range typ.PartCount() {
		components = append(components, t.operand(v.Part(i))...)
	}
	return components
}

// scalar is operand for a value that has one component.
func (t *translator) scalar(v llvm.Value) *ir.Value { return t.operand(v)[0] }

func (t *translator) zeros(types []ir.Type) scalars {
	components := make(scalars, len(types))
	for i, typ := range types {
		components[i] = t.b.Const(typ, 0)
	}
	return components
}
