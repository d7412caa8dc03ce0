package expr

import (
	"strings"

	"clinic/internal/compiler/ir"
)

// A function is a built-in function that this package computes by itself. The Scope supplies all others.
type function struct {
	arity   int
	compute func(c *evaluator, args []Value) Value
}

func (c *evaluator) call(name string, args []Value) Value {
	f, ok := findFunction(name)
	if !ok {
		return c.callBuiltin(name, args)
	}
	if len(args) != f.arity {
		fail("'%s' takes %d arguments, not %d", name, f.arity, len(args))
	}
	return f.compute(c, args)
}

// A Builtin is one overload of a built-in function that only computes numbers from numbers. Its arguments are given as
// one list of all their lanes.
type Builtin interface {
	Result() *ir.DataType
	Call(lanes []uint64) ([]uint64, error)
	// Emit emits the computation, or returns false if it cannot.
	Emit(b *ir.Builder, lanes []*ir.Value) (result []*ir.Value, ok bool)
}

func (c *evaluator) callBuiltin(name string, args []Value) Value {
	var typeNames []string
	var bits []uint64
	var codes []*ir.Value
	undefined := false
	for _, arg := range args {
		arg = c.read(arg)
		if !isNumber(laneType(arg.Type)) {
			fail("the debugger cannot call '%s' with %s: it passes only numbers and vectors", name, spell(arg.Type))
		}
		typeNames = append(typeNames, underlying(arg.Type).Name)
		for _, lane := range arg.lanes {
			bits = append(bits, lane.bits)
			undefined = undefined || lane.undefined
			if c.compiler != nil {
				codes = append(codes, c.code(lane, machineType(laneType(arg.Type))))
			}
		}
	}
	builtin, err := c.Builtin(name, typeNames)
	check(err)
	result := Value{Type: underlying(builtin.Result())}
	if c.compiler != nil {
		lanes, ok := builtin.Emit(c.compiler.Builder, codes)
		if !ok {
			fail("'%s' cannot be compiled into a condition", name)
		}
		return Computed(result.Type, lanes...)
	}
	lanes, err := builtin.Call(bits)
	check(err)
	for _, lane := range lanes {
		result.lanes = append(result.lanes, scalar{bits: lane, undefined: undefined})
	}
	return result
}

func findFunction(name string) (function, bool) {
	if rest, ok := strings.CutPrefix(name, "convert_"); ok {
		if to := builtinTypes[rest]; to != nil && isNumber(laneType(to)) {
			return function{1, func(c *evaluator, args []Value) Value { return c.convert(args[0], to) }}, true
		}
	}
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		if to := builtinTypes[rest]; to != nil {
			compute := func(c *evaluator, args []Value) Value { return c.reinterpret(c.read(args[0]), to) }
			return function{1, compute}, true
		}
	}
	if q, ok := queries[name]; ok {
		return function{1, func(c *evaluator, args []Value) Value {
			if d := uint64(c.integer(args[0])); d < 3 {
				return q.compute(c, d)
			}
			return number(sizeType, q.beyond)
		}}, true
	}
	f, ok := functions[name]
	return f, ok
}

// reinterpret implements as_type, by storing the value in scratch memory and reading it back as the other type.
func (c *evaluator) reinterpret(v Value, to *ir.DataType) Value {
	if v.Type.Size != to.Size {
		fail("%s and %s differ in size", spell(v.Type), spell(to))
	}
	if x := v.lanes[0]; x.code != nil && len(v.lanes) == 1 && isNumber(to) {
		return Computed(to, c.compiler.Reinterpret(x.code, machineType(to)))
	}
	return c.read(Place(spill(v), 0, to))
}

func nullary(compute func(*evaluator) Value) function {
	return function{0, func(c *evaluator, _ []Value) Value { return compute(c) }}
}

// plain returns a function that is one operation of the IR. Unlike an operator, it does not promote a lone argument.
func plain(arity int, ops variants) function {
	return function{arity, func(c *evaluator, args []Value) Value {
		t := commonType(args[0].Type, args[arity-1].Type)
		if arity == 1 && isInteger(args[0].Type) {
			t = args[0].Type
		}
		return c.lanewise(t, ops.of(t), args...)
	}}
}

var (
	minimum  = plain(2, variants{ir.SMin, ir.UMin, ir.FMin})
	maximum  = plain(2, variants{ir.SMax, ir.UMax, ir.FMax})
	absolute = plain(1, variants{real: ir.FAbs})
	root     = plain(1, variants{real: ir.Sqrt})
)

func (f function) of(c *evaluator, args ...Value) Value { return f.compute(c, args) }

// compareWithInfinity returns a function that compares the absolute value of its argument with infinity.
func compareWithInfinity(operator string) function {
	return function{1, func(c *evaluator, args []Value) Value {
		return c.infix(operator, absolute.of(c, args[0]), macros["INFINITY"])
	}}
}

// fold joins the lanes of a value with an operator.
func (c *evaluator) fold(operator string, v Value) Value {
	result := Value{Type: laneType(v.Type), lanes: v.lanes[:1]}
	for i := 1; i < len(v.lanes); i++ {
		result = c.infix(operator, result, Value{Type: laneType(v.Type), lanes: v.lanes[i : i+1]})
	}
	return result
}

// vote returns any or all, which join the highest bits of the lanes with an operator.
func vote(operator string) function {
	return function{1, func(c *evaluator, args []Value) Value {
		zero := number(intType, 0)
		return c.infix("!=", c.fold(operator, c.infix("<", args[0], zero)), zero)
	}}
}

func dot(c *evaluator, args []Value) Value { return c.fold("+", c.infix("*", args[0], args[1])) }

var functions = map[string]function{
	"get_work_dim":         nullary(func(c *evaluator) Value { return number(uintType, uint64(c.Grid().Dimensions)) }),
	"get_local_linear_id":  nullary(func(c *evaluator) Value { return c.linear(idQuery(ir.LocalID), localSize) }),
	"get_global_linear_id": nullary(func(c *evaluator) Value { return c.linear(idFromOffset, globalSize) }),
	"get_sub_group_id":     inSubGroup(ir.UDiv), "get_sub_group_local_id": inSubGroup(ir.URem),
	"get_image_width": imageSize(0), "get_image_height": imageSize(1), "get_image_depth": imageSize(2),

	"min": minimum, "fmin": minimum, "max": maximum, "fmax": maximum, "fabs": absolute, "sqrt": root,
	"clamp": {3, func(c *evaluator, args []Value) Value {
		return minimum.of(c, maximum.of(c, args[0], args[1]), args[2])
	}},
	"abs": {1, func(c *evaluator, args []Value) Value {
		x, lane := args[0], laneType(args[0].Type)
		if !isInteger(lane) {
			fail("abs is for integers; use fabs")
		}
		if lane.Kind == ir.SignedData {
			x = maximum.of(c, x, c.prefix("-", x))
		}
		return c.convert(x, vectorOf(scalarType(ir.UnsignedData, lane.Size), laneCount(x.Type)))
	}},
	"floor":    plain(1, variants{real: ir.Floor}),
	"ceil":     plain(1, variants{real: ir.Ceil}),
	"trunc":    plain(1, variants{real: ir.FTrunc}),
	"clz":      plain(1, variants{ir.Clz, ir.Clz, ir.Invalid}),
	"popcount": plain(1, variants{ir.Popcount, ir.Popcount, ir.Invalid}),

	"isnan": {1, func(c *evaluator, args []Value) Value { return c.infix("!=", args[0], args[0]) }},
	"isinf": compareWithInfinity("=="), "isfinite": compareWithInfinity("<"), "any": vote("|"), "all": vote("&"),
	"dot":    {2, dot},
	"length": {1, func(c *evaluator, args []Value) Value { return root.of(c, dot(c, []Value{args[0], args[0]})) }},
}
