package bitcode

import (
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// instruction translates anything but a phi or a terminator.
func (t *translator) instruction(v llvm.Value) scalars {
	switch v.Operation() {
	case llvm.OpAlloca:
		return scalars{t.allocate(v)}
	case llvm.OpLoad:
		return t.load(v)
	case llvm.OpStore:
		t.store(v)
		return nil
	case llvm.OpCall:
		return t.call(v)
	case llvm.OpExtractElement:
		return scalars{t.extractLane(v)}
	case llvm.OpInsertElement:
		return t.insertLane(v)
	case llvm.OpShuffleVector:
		return t.shuffle(v)
	case llvm.OpExtractValue:
		start := t.componentIndex(v)
		return t.operand(v.Operand(0))[start : start+len(t.shape(v.Type()))]
	case llvm.OpInsertValue:
		components := slices.Clone(t.operand(v.Operand(0)))
		copy(components[t.componentIndex(v):], t.operand(v.Operand(1)))
		return components
	case llvm.OpSelect:
		return t.lanewise(v, 3, func(x scalars) *ir.Value { return t.b.Select(x[0], x[1], x[2]) })
	case llvm.OpICmp:
		return t.lanewise(v, 2, func(x scalars) *ir.Value { return t.compareIntegers(v.IntegerTest(), x[0], x[1]) })
	case llvm.OpFCmp:
		compare := func(x scalars) *ir.Value { return t.compareReals(v.RealTest(), x[0], x[1]) }
		return t.lanewise(v, 2, t.onReals(compare))
	default:
		return t.compute(v)
	}
}

var integerOps = map[llvm.Operation]ir.Op{
	llvm.OpAdd: ir.Add, llvm.OpSub: ir.Sub, llvm.OpMul: ir.Mul,
	llvm.OpSDiv: ir.SDiv, llvm.OpUDiv: ir.UDiv, llvm.OpSRem: ir.SRem, llvm.OpURem: ir.URem,
	llvm.OpAnd: ir.And, llvm.OpOr: ir.Or, llvm.OpXor: ir.Xor,
	llvm.OpShl: ir.Shl, llvm.OpLShr: ir.LShr, llvm.OpAShr: ir.AShr,
}

var realOps = map[llvm.Operation]ir.Op{
	llvm.OpFAdd: ir.FAdd, llvm.OpFSub: ir.FSub, llvm.OpFMul: ir.FMul, llvm.OpFDiv: ir.FDiv, llvm.OpFNeg: ir.FNeg,
}

// compute translates an operation that may be either an instruction or a constant expression.
func (t *translator) compute(v llvm.Value) scalars {
	operation := v.Operation()
	if op, ok := integerOps[operation]; ok {
		var flag uint64
		if op.CanOverflow() && !t.library && v.Kind() == llvm.InstructionValue && v.HasNoSignedWrap() {
			flag = ir.SignedArithmetic
		}
		return t.lanewise(v, 2, func(x scalars) *ir.Value { return t.b.EmitInt(op, x[0].Type, flag, x...) })
	}
	if op, ok := realOps[operation]; ok {
		return t.lanewise(v, v.OperandCount(), t.onReals(func(x scalars) *ir.Value { return t.b.Op(op, x...) }))
	}
	switch operation {
	case llvm.OpGetElementPtr:
		return scalars{t.elementPointer(v)}
	case llvm.OpFRem:
		return t.lanewise(v, 2, t.onReals(t.remainder))
	case llvm.OpFreeze, llvm.OpAddrSpaceCast:
		return t.operand(v.Operand(0))
	case llvm.OpBitCast:
		return t.regroup(t.operand(v.Operand(0)), t.laneType(v.Type()))
	default:
		return t.convert(v)
	}
}

// remainder translates frem into a call of fmod. OpenCL C has no such operator, but SPIR-V does.
func (t *translator) remainder(x scalars) *ir.Value {
	typ := x[0].Type
	fmod := &ir.Function{Name: "_Z4fmodff", Params: []ir.Type{typ, typ}, Results: []ir.Type{typ}}
	if typ == ir.F64 {
		fmod.Name = "_Z4fmoddd"
	}
	t.created = append(t.created, fmod)
	return t.b.Call(fmod, x...)[0]
}

func (t *translator) refuseInstruction(v llvm.Value) {
	text, _, _ := strings.Cut(strings.TrimSpace(v.String()), ", !")
	t.refuse("this operation is not supported: %s", text)
}

// lanewise applies an operation to each lane of v's first operandCount operands. A scalar operand is used for every
// lane.
func (t *translator) lanewise(v llvm.Value, operandCount int, operation func(scalars) *ir.Value) scalars {
	operands := make([]scalars, operandCount)
	for i := range operands {
		operands[i] = t.operand(v.Operand(i))
	}
	results := make(scalars, len(t.shape(v.Type())))
	for lane := range results {
		args := make(scalars, operandCount)
		for i, operand := range operands {
			args[i] = operand[lane%len(operand)]
		}
		results[lane] = operation(args)
	}
	return results
}

// onReals extends an operation on floating-point numbers to halves, which it computes as floats.
func (t *translator) onReals(operation func(scalars) *ir.Value) func(scalars) *ir.Value {
	return func(args scalars) *ir.Value {
		if args[0].Type != ir.I16 {
			return operation(args)
		}
		for i, arg := range args {
			args[i] = emit.Widen(t.b, arg, ir.F32)
		}
		result := operation(args)
		if result.Type == ir.F32 {
			return emit.ConvertReal(t.b, result, ir.I16)
		}
		return result
	}
}

func (t *translator) convert(v llvm.Value) scalars {
	b := t.b
	var conversion func(x *ir.Value, to ir.Type) *ir.Value
	switch operation := v.Operation(); operation {
	case llvm.OpTrunc, llvm.OpZExt, llvm.OpSExt, llvm.OpPtrToInt:
		conversion = func(x *ir.Value, to ir.Type) *ir.Value {
			return b.Resize(emit.Bits(b, x), to, emit.Extension(operation == llvm.OpSExt))
		}
	case llvm.OpIntToPtr:
		conversion = func(x *ir.Value, to ir.Type) *ir.Value { return b.Reinterpret(b.Resize(x, ir.I64, ir.ZExt), to) }
	case llvm.OpFPTrunc, llvm.OpFPExt:
		conversion = func(x *ir.Value, to ir.Type) *ir.Value { return emit.ConvertReal(b, x, to) }
	case llvm.OpFPToSI, llvm.OpFPToUI:
		conversion = func(x *ir.Value, to ir.Type) *ir.Value {
			return b.Emit(numberConversions[operation], to, emit.Widen(b, x, max(x.Type, ir.F32)))
		}
	case llvm.OpSIToFP, llvm.OpUIToFP:
		conversion = func(x *ir.Value, to ir.Type) *ir.Value {
			return emit.ConvertReal(b, b.Emit(numberConversions[operation], max(to, ir.F32), x), to)
		}
	default:
		t.refuseInstruction(v)
	}
	return t.lanewise(v, 1, func(x scalars) *ir.Value { return conversion(x[0], t.laneType(v.Type())) })
}

var numberConversions = map[llvm.Operation]ir.Op{
	llvm.OpFPToSI: ir.FToS, llvm.OpFPToUI: ir.FToU, llvm.OpSIToFP: ir.SToF, llvm.OpUIToFP: ir.UToF,
}

// regroup translates a bitcast. It joins or splits the bits of some lanes, lowest first, into lanes of another type.
// For example, four I8 become one I32, and one I64 becomes two F32.
func (t *translator) regroup(lanes scalars, to ir.Type) scalars {
	b := t.b
	fromBits, toBits := lanes[0].Type.Bits(), to.Bits()
	integer := ir.IntType(toBits)
	var results scalars
	if fromBits == toBits {
		for _, lane := range lanes {
			results = append(results, b.Reinterpret(lane, to))
		}
		return results
	}
	for group := range slices.Chunk(lanes, int(max(toBits/fromBits, 1))) {
		whole := b.Resize(emit.Bits(b, group[0]), ir.IntType(max(fromBits, toBits)), ir.ZExt)
		for i, lane := range group[1:] {
			part := b.OpConst(ir.Shl, b.Resize(emit.Bits(b, lane), integer, ir.ZExt), uint64(i+1)*uint64(fromBits))
			whole = b.Op(ir.Or, whole, part)
		}
		for shift := uint(0); shift < whole.Type.Bits(); shift += toBits {
			part := b.Resize(b.OpConst(ir.LShr, whole, uint64(shift)), integer, ir.ZExt)
			results = append(results, b.Reinterpret(part, to))
		}
	}
	return results
}

// componentIndex returns the first component that an extractvalue or insertvalue names.
func (t *translator) componentIndex(v llvm.Value) int {
	index, typ := 0, v.Operand(0).Type()
	for _, part := range v.Path() {
		for before := range int(part) {
			index += len(t.shape(typ.Part(before)))
		}
		typ = typ.Part(int(part))
	}
	return index
}

var integerTests = map[llvm.IntegerTest]struct {
	op      ir.Op
	swapped bool
}{
	llvm.TestEQ: {ir.Eq, false}, llvm.TestNE: {ir.Ne, false},
	llvm.TestULT: {ir.ULt, false}, llvm.TestULE: {ir.ULe, false},
	llvm.TestUGT: {ir.ULt, true}, llvm.TestUGE: {ir.ULe, true},
	llvm.TestSLT: {ir.SLt, false}, llvm.TestSLE: {ir.SLe, false},
	llvm.TestSGT: {ir.SLt, true}, llvm.TestSGE: {ir.SLe, true},
}

func (t *translator) compareIntegers(test llvm.IntegerTest, x, y *ir.Value) *ir.Value {
	if integerTests[test].swapped {
		x, y = y, x
	}
	return t.b.Op(integerTests[test].op, emit.Bits(t.b, x), emit.Bits(t.b, y))
}

// compareReals translates an fcmp. Its test is the set of outcomes for which it is true: less, equal, greater and
// unordered. A set that is not listed here is the complement of one that is.
func (t *translator) compareReals(test llvm.RealTest, x, y *ir.Value) *ir.Value {
	b := t.b
	switch test {
	case 0:
		return b.Func.Bool(false)
	case llvm.WhenEqual:
		return b.Op(ir.FEq, x, y)
	case llvm.WhenLess:
		return b.Op(ir.FLt, x, y)
	case llvm.WhenGreater:
		return b.Op(ir.FLt, y, x)
	case llvm.WhenLess | llvm.WhenEqual:
		return b.Op(ir.FLe, x, y)
	case llvm.WhenGreater | llvm.WhenEqual:
		return b.Op(ir.FLe, y, x)
	case llvm.WhenLess | llvm.WhenGreater:
		return b.Op(ir.Or, b.Op(ir.FLt, x, y), b.Op(ir.FLt, y, x))
	case llvm.WhenUnordered:
		return b.Op(ir.FUnordered, x, y)
	default:
		return b.Not(t.compareReals(llvm.WhenAnything&^test, x, y))
	}
}
