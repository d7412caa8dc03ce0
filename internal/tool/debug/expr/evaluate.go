package expr

import (
	"errors"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// ErrUnknown says that there is no variable of a given name.
var ErrUnknown = errors.New("there is no variable")

// An evaluator computes expressions. Its methods report errors through fail.
type evaluator struct {
	Scope
	// compiler is nil unless a condition is being compiled. It receives the operations whose operands only a running
	// kernel knows.
	compiler *Compiler
}

// Evaluate computes the expression. The result may be a place that cannot be read, such as one past an array's end.
func (e *Expression) Evaluate(scope Scope) (v Value, err error) {
	defer fault.Refused(&err)
	return (&evaluator{Scope: scope}).evaluate(e), nil
}

// Holds tests a condition. One that depends on an uninitialised value does not hold.
func (e *Expression) Holds(scope Scope) (holds bool, err error) {
	defer fault.Refused(&err)
	c := &evaluator{Scope: scope}
	result := c.condition(c.evaluate(e))
	return result.bits != 0 && !result.undefined, nil
}

// Assign gives a place the value of the expression.
func (e *Expression) Assign(scope Scope, place Value) (err error) {
	defer fault.Refused(&err)
	c := &evaluator{Scope: scope}
	c.assign(place, c.evaluate(e))
	return nil
}

func (c *evaluator) evaluate(e *Expression) Value {
	operand := func(i int) Value { return c.evaluate(e.operands[i]) }
	switch e.form {
	case name:
		v, err := c.Variable(e.text)
		if macro, ok := macros[e.text]; ok && errors.Is(err, ErrUnknown) {
			return macro
		}
		check(err)
		return v
	case literal:
		return parseLiteral(e.text)
	case prefix:
		return c.prefix(e.text, operand(0))
	case infix:
		if e.text == "&&" || e.text == "||" {
			return c.logical(e)
		}
		return c.infix(e.text, operand(0), operand(1))
	case conditional:
		return c.conditional(e)
	case assignment:
		place := operand(0)
		c.assign(place, operand(1))
		return place
	case index:
		return c.index(operand(0), operand(1))
	case member:
		return c.member(operand(0), e.text)
	case call:
		return c.call(e.text, c.all(e.operands))
	case cast:
		return c.cast(c.resolve(e.typ), c.all(e.operands))
	}
	return number(sizeType, c.typeOfOperand(e).Size)
}

func (c *evaluator) all(list []*Expression) (values []Value) {
	for _, e := range list {
		values = append(values, c.evaluate(e))
	}
	return values
}

// typeOfOperand returns the type that a sizeof measures. The parser cannot tell a typedef's name from a variable's.
func (c *evaluator) typeOfOperand(size *Expression) *ir.DataType {
	if size.typ != nil {
		return c.resolve(size.typ)
	}
	if operand := size.operands[0]; operand.form == name {
		if _, err := c.Variable(operand.text); err != nil && c.Type(operand.text) != nil {
			return c.Type(operand.text)
		}
	}
	return c.evaluate(size.operands[0]).Type
}

func (c *evaluator) resolve(written *typeName) *ir.DataType {
	t := builtinTypes[written.base]
	if t == nil {
		t = c.Type(written.base)
	}
	if t == nil {
		fail("there is no type '%s'", written.base)
	}
	for range written.pointers {
		t = pointerTo(t)
	}
	return t
}

// read loads a value if it is a place in memory. An array becomes a pointer to its first element.
func (c *evaluator) read(v Value) Value {
	if v.Type.Kind == ir.ArrayData {
		return Pointer(v.block, v.offset, v.Type.Element)
	}
	return Value{Type: v.Type, lanes: load(c, v)}
}

// integer returns the value of an index or a count.
func (c *evaluator) integer(v Value) int64 {
	if !isInteger(v.Type) {
		fail("an integer is needed, not %s", spell(v.Type))
	}
	return int64(known(c.convert(v, longType).lanes[0]))
}

// known returns the bits of a scalar, and fails if they are not known or not initialised.
func known(x scalar) uint64 {
	switch {
	case x.code != nil:
		fail("the value is not known yet")
	case x.undefined:
		fail("the result depends on an uninitialised value")
	}
	return x.bits
}

func (c *evaluator) assign(place, value Value) {
	if place.block == nil {
		fail("only a variable, or a part of one, can be set")
	}
	if !hasLanes(place.Type) || place.Type.Kind == ir.OpaqueData {
		fail("a value of type %s cannot be set as a whole", spell(place.Type))
	}
	store(c, place, c.cast(place.Type, []Value{value}).lanes)
}

func (c *evaluator) dereference(pointer Value) Value {
	pointer = c.read(pointer)
	if pointer.Type.Kind != ir.PointerData {
		fail("a value of type %s is no pointer", spell(pointer.Type))
	}
	elementSize(pointer.Type) // fails for a pointer to void
	block := pointer.lanes[0].origin
	if block != nil && block.Running != nil {
		rest := *block.Running
		rest.Start = c.code(pointer.lanes[0], ir.I64)
		return Place(&Block{Running: &rest}, 0, pointer.Type.Element)
	}
	address := known(pointer.lanes[0])
	if block == nil {
		block = c.Block(address)
	}
	switch {
	case block == nil && address == 0, block != nil && block.Address == 0:
		fail("the pointer is null")
	case block == nil:
		fail("the address %#x is in no object of the kernel", address)
	}
	return Place(block, address-block.Address, pointer.Type.Element)
}

func elementSize(pointer *ir.DataType) uint64 {
	if pointer.Element == nil || pointer.Element.Size == 0 {
		fail("%s points to something of unknown size; cast it", spell(pointer))
	}
	return pointer.Element.Size
}

func (c *evaluator) index(base, i Value) Value {
	if pixels, ok := pixelsOf(c, base); ok {
		base = pixels
	}
	if isVector(base.Type) {
		return c.pick(base, []int{int(c.integer(i))})
	}
	base = c.read(base)
	if base.Type.Kind != ir.PointerData {
		fail("a value of type %s has no elements", spell(base.Type))
	}
	if c.compiler == nil {
		c.integer(i) // fails unless the index is a known integer
	}
	return c.dereference(c.infix("+", base, i))
}

func (c *evaluator) member(v Value, name string) Value {
	switch {
	case isVector(v.Type):
		return c.pick(v, swizzle(v.Type, name))
	case v.Type.Kind == ir.PointerData: // as in GDB, p.x means p->x
		return c.member(c.dereference(v), name)
	}
	found, ok := findMember(v, name)
	if !ok {
		fail("%s has no member '%s'", spell(v.Type), name)
	}
	return found
}

// findMember looks for a member by name, also inside anonymous structs and unions.
func findMember(v Value, name string) (Value, bool) {
	for _, m := range v.Type.Members {
		if m.Type == nil {
			continue
		}
		part := Place(v.block, v.offset+m.Offset, m.Type)
		if m.Name == name {
			return part, true
		}
		if inner, ok := findMember(part, name); ok && m.Name == "" {
			return inner, true
		}
	}
	return Value{}, false
}

// swizzle returns the lanes of a vector that a name such as xy, s01 or hi chooses. The halves of a vector of three are
// those of a vector of four.
func swizzle(t *ir.DataType, name string) (lanes []int) {
	half := (laneCount(t) + 1) / 2
	halves := map[string]struct{ first, step int }{"lo": {0, 1}, "hi": {half, 1}, "even": {0, 2}, "odd": {1, 2}}
	if chosen, ok := halves[name]; ok {
		for i := range half {
			lanes = append(lanes, chosen.first+i*chosen.step)
		}
		return lanes
	}
	letters, alphabet := name, "xyzw"
	if name[0] == 's' || name[0] == 'S' {
		letters = strings.ToLower(name[1:])
		alphabet = hexDigits
	} else if strings.ContainsRune("rgba", rune(name[0])) {
		alphabet = "rgba"
	}
	for _, letter := range letters {
		lanes = append(lanes, strings.IndexRune(alphabet, letter))
	}
	inRange := len(lanes) > 0 && slices.Min(lanes) >= 0 && slices.Max(lanes) < laneCount(t)
	if !inRange || vectorOf(t.Element, len(lanes)) == nil {
		fail("%s has no components '%s'", spell(t), name)
	}
	return lanes
}

const hexDigits = "0123456789abcdef"

// pick returns some lanes of a vector. They stay a place in memory where they can, so that they can be assigned to.
func (c *evaluator) pick(vector Value, lanes []int) Value {
	t := vectorOf(vector.Type.Element, len(lanes))
	if slices.Min(lanes) < 0 || len(lanes) == 1 && lanes[0] >= laneCount(vector.Type) {
		fail("%s has no component %d", spell(vector.Type), lanes[0])
	}
	if vector.block != nil && len(lanes) == 1 {
		return Place(vector.block, vector.laneOffset(lanes[0]), t)
	}
	if vector.block != nil && vector.swizzle == nil {
		return Value{Type: t, block: vector.block, offset: vector.offset, swizzle: lanes}
	}
	picked := Value{Type: t}
	all := append(slices.Clip(load(c, vector)), scalar{undefined: true}) // .hi of three lanes takes a fourth
	for _, lane := range lanes {
		picked.lanes = append(picked.lanes, all[lane])
	}
	return picked
}

// cast converts one value, or joins several into a vector.
func (c *evaluator) cast(t *ir.DataType, parts []Value) Value {
	if !hasLanes(t) || t.Kind == ir.OpaqueData {
		fail("nothing can be cast to %s", spell(t))
	}
	if len(parts) == 1 && !isVector(parts[0].Type) {
		return c.convert(parts[0], t)
	}
	joined := Value{Type: t}
	for _, part := range parts {
		switch {
		case !isVector(part.Type):
			part = c.convert(part, laneType(t))
		case !isVector(t) || part.Type.Element.Kind != t.Element.Kind || part.Type.Element.Size != t.Element.Size:
			fail("%s cannot be cast to %s; use a component, or convert_%[2]s", spell(part.Type), spell(t))
		}
		joined.lanes = append(joined.lanes, load(c, part)...)
	}
	if len(joined.lanes) != laneCount(t) {
		fail("%s has %d components, not %d", spell(t), laneCount(t), len(joined.lanes))
	}
	return joined
}

func (c *evaluator) conditional(e *Expression) Value {
	test := c.evaluate(e.operands[0])
	if isVector(test.Type) {
		fail("the condition of ?: must be a scalar here")
	}
	holds := c.condition(test)
	if holds.code != nil {
		return c.choose(holds, e)
	}
	taken, skipped := e.operands[1], e.operands[2]
	if known(holds) == 0 {
		taken, skipped = skipped, taken
	}
	result := c.evaluate(taken)
	// The other side may be impossible to compute, as in p ? *p : 0. If it can be computed, its type counts too.
	other, err := c.evaluateAside(skipped)
	if err == nil && isNumber(laneType(other.Type)) && isNumber(laneType(result.Type)) {
		return c.convert(result, commonType(result.Type, other.Type))
	}
	return result
}

// evaluateAside evaluates an operand for the sake of its type alone.
func (c *evaluator) evaluateAside(e *Expression) (v Value, err error) {
	defer fault.Refused(&err)
	if c.compiler != nil {
		defer c.compiler.restrict(c.compiler.Func.Bool(false))()
	}
	return c.evaluate(e), nil
}

// logical evaluates && and ||. The right side is skipped if the left is a scalar that decides the result.
func (c *evaluator) logical(e *Expression) Value {
	op := ir.And
	decisive := uint64(0) // the value of the left side that decides the result
	if e.text == "||" {
		op = ir.Or
		decisive = 1
	}
	left := c.evaluate(e.operands[0])
	var undecided scalar
	if !isVector(left.Type) {
		x := c.condition(left)
		if x.code == nil && !x.undefined && x.bits == decisive {
			return number(intType, decisive)
		}
		undecided = c.operate(ir.Xor, ir.I1, ir.I1, x, scalar{bits: decisive})
	}
	zero := number(intType, 0)
	x, y := c.infix("!=", left, zero), c.infix("!=", c.evaluateIf(undecided, e.operands[1]), zero)
	if isVector(x.Type) != isVector(y.Type) {
		fail("%s needs two scalars or two vectors", e.text)
	}
	return c.lanewise(commonType(x.Type, y.Type), op, x, y)
}
