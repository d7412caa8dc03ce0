package ir

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
)

// auxExamples has, for each operation with an Aux, a value of the type that the Aux must have.
var auxExamples = [opCount]any{
	Undef: (*Object)(nil), Addr: (*Object)(nil), Begin: (*Object)(nil), End: (*Object)(nil),
	Call:   (*Function)(nil),
	Narrow: Member{},
	Access: Extent{}, Touch: Extent{}, MayRace: Extent{}, MayBeUnwritten: Extent{},
	Atomic: Atomicity{}, Update: Atomicity{}, Fence: Atomicity{},
	Notify: Notice{},
	Mark:   Marker{}, Recall: Marker{},
}

func (c *verifier) checkOperation(v *Value) error {
	if err := checkDetails(v); err != nil {
		return err
	}
	result, args, err := c.expectedTypes(v)
	if err != nil {
		return err
	}
	if v.Type != result {
		return fmt.Errorf("has type %v, not %v", v.Type, result)
	}
	found := make([]Type, len(v.Args))
	for i, arg := range v.Args {
		found[i] = arg.Type
	}
	if !slices.Equal(found, args) {
		return fmt.Errorf("has arguments (%s), not (%s)", joinTypes(found), joinTypes(args))
	}
	return c.checkMemory(v)
}

func checkDetails(v *Value) error {
	example := auxExamples[v.Op]
	switch {
	case v.Int != 0 && ops[v.Op].traits&hasInt == 0, flagNames[v.Op] != nil && v.Int>>len(flagNames[v.Op]) != 0:
		return fmt.Errorf("has a stray Int of %d", v.Int)
	case v.Op == Undef && (v.Aux == nil || v.Aux == example):
	case reflect.TypeOf(v.Aux) != reflect.TypeOf(example):
		return fmt.Errorf("has an Aux of type %T, not %T", v.Aux, example)
	case v.Aux == (*Object)(nil), v.Aux == (*Function)(nil):
		return errors.New("has a nil Aux")
	}
	return nil
}

func require(holds bool, problem string) error {
	if holds {
		return nil
	}
	return errors.New(problem)
}

func isScalar(t Type) bool { return t != Void && t != Tuple }

func checkStorable(t Type) error {
	return require(isScalar(t) && t != I1, "the type cannot be in memory")
}

// expectedTypes returns the types that v and its arguments must have. Where the operation allows several, it takes
// the choice from v itself.
func (c *verifier) expectedTypes(v *Value) (result Type, args []Type, err error) {
	t := v.Type
	all := func(t Type) []Type { return slices.Repeat([]Type{t}, len(v.Args)) }
	switch ops[v.Op].signature {
	case sameInt:
		return t, all(t), require(t.IsInt(), "needs integers")
	case sameReal:
		return t, all(t), require(t.IsFloat(), "needs floats")
	case testInt:
		operand := v.Args[0].Type
		return I1, all(operand), require(operand.IsInt() || operand == Obj, "needs integers or objects")
	case testReal:
		return I1, all(v.Args[0].Type), require(v.Args[0].Type.IsFloat(), "needs floats")
	case convert:
		return t, all(v.Args[0].Type), require(converts(v.Op, v.Args[0].Type, t), "cannot convert between these types")
	case special:
	}
	if ops[v.Op].traits&(pointerForm|objectForm) != 0 {
		return memoryTypes(v)
	}
	return c.otherTypes(v)
}

func converts(op Op, from, to Type) bool {
	switch op {
	case Trunc:
		return from.IsInt() && to.IsInt() && to < from
	case ZExt, SExt:
		return from.IsInt() && to.IsInt() && to > from
	case FToS, FToU:
		return from.IsFloat() && to.IsInt()
	case SToF, UToF:
		return from.IsInt() && to.IsFloat()
	case FConv:
		return from.IsFloat() && to.IsFloat() && from != to
	case HalfToFloat:
		return from == I16 && to == F32
	case FloatToHalf:
		return from == F32 && to == I16
	default:
		return isScalar(from) && from.Bits() == to.Bits() && from != Ptr && to != Ptr
	}
}

func (c *verifier) otherTypes(v *Value) (result Type, args []Type, err error) {
	switch t := v.Type; v.Op {
	case Argument:
		return typeAt(c.f.Params, v.Int, nil)
	case Undef, Phi, Recall:
		return t, slices.Repeat([]Type{t}, len(v.Args)), require(isScalar(t), "needs a scalar type")
	case Select:
		return t, []Type{I1, t, t}, require(isScalar(t), "needs a scalar type")
	case GlobalID, LocalID, GroupID, GlobalSize, LocalSize, GlobalOffset:
		return I64, nil, require(v.Int < 3, "has no such dimension")
	case Shuffle:
		return t, []Type{t, I32}, require(t.IsInt() || t.IsFloat(), "needs a number")
	case Ballot:
		return I64, []Type{I1}, nil
	case WorkDim:
		return I32, nil, nil
	case Call:
		callee, _ := v.Aux.(*Function)
		return Tuple, callee.Params, nil
	case Extract:
		callee, _ := v.Args[0].Aux.(*Function)
		if callee == nil {
			return t, nil, errors.New("needs a call")
		}
		return typeAt(callee.Results, v.Int, []Type{Tuple})
	case Barrier, Fence:
		return Void, []Type{I32}, nil
	case Yield:
		return I1, []Type{I1, I1}, nil
	case Notify:
		args = []Type{I1}
		for i := 1; i < len(v.Args); i++ {
			args = append(args, v.Args[i].Type)
		}
		return Void, args, require(v.Notice().Topic.accepts(args[1:]), "needs scalars that suit its topic")
	case Suspend, Mark:
		for _, arg := range v.Args {
			args = append(args, arg.Type)
		}
		return Void, args, require(!slices.Contains(args, Tuple), "needs scalars")
	case Jump:
		return Void, nil, nil
	case Branch:
		return Void, []Type{I1}, nil
	case Return:
		return Void, c.f.Results, nil
	default:
		return t, nil, errNoRule
	}
}

var errNoRule = errors.New("the verifier has no rule for the operation")

func typeAt(list []Type, index uint64, args []Type) (Type, []Type, error) {
	if index >= uint64(len(list)) {
		return Void, nil, fmt.Errorf("chooses number %d of (%s)", index, joinTypes(list))
	}
	return list[index], args, nil
}

func memoryTypes(v *Value) (result Type, args []Type, err error) {
	switch t := v.Type; v.Op {
	case Addr:
		return Ptr, nil, nil
	case PtrAdd:
		return Ptr, []Type{Ptr, I64}, nil
	case Narrow, Access:
		return Ptr, []Type{Ptr}, nil
	case PtrToInt:
		return I64, []Type{Ptr}, nil
	case IntToPtr:
		return Ptr, []Type{I64}, nil
	case Load:
		return t, []Type{Ptr}, checkStorable(t)
	case Store:
		return Void, []Type{Ptr, v.Args[1].Type}, checkStorable(v.Args[1].Type)
	case Atomic:
		return t, []Type{Ptr, t, t}, require(t == I32 || t == I64, "needs i32 or i64")
	case Copy:
		return Void, []Type{Ptr, Ptr}, nil
	case Fill:
		return Void, []Type{Ptr, I8}, nil
	case Begin, End:
		return Void, nil, nil
	case Info:
		return Field(v.Int).Type(), []Type{Obj}, require(v.Int < uint64(len(fieldNames)), "names no field")
	case Find:
		return Obj, []Type{I64}, nil
	case Locate:
		return I64, []Type{Obj, I64}, nil
	case Touch:
		if len(v.Args) > 3 {
			return Void, []Type{Obj, I64, I1, I64, I64}, nil
		}
		return Void, []Type{Obj, I64, I1}, nil
	case Read:
		return t, []Type{Obj, I64, I1}, checkStorable(t)
	case Write:
		return Void, []Type{Obj, I64, I1, v.Args[3].Type}, checkStorable(v.Args[3].Type)
	case Update:
		return t, []Type{Obj, I64, I1, t, t}, require(t == I32 || t == I64, "needs i32 or i64")
	case MayRace, MayBeUnwritten:
		return I1, []Type{Obj, I64, I1}, nil
	case Clear:
		return Void, []Type{Obj}, nil
	default:
		return t, nil, errNoRule
	}
}

// checkMemory checks what the types of a well-typed value do not say.
func (c *verifier) checkMemory(v *Value) error {
	switch v.Op {
	case Access, Touch:
		extent, _ := v.Aux.(Extent)
		return require(extent.Mode&(Reads|Writes) != 0 && bits.OnesCount64(extent.Align) == 1,
			"must read or write, and be aligned to a power of two")
	case Load:
		return checkAnnounced(v.Args[0], v.Type.Size(), Reads)
	case Store:
		return checkAnnounced(v.Args[0], v.Args[1].Type.Size(), Writes)
	case Atomic:
		return checkAnnounced(v.Args[0], v.Type.Size(), Atomically)
	case Copy:
		if err := checkAnnounced(v.Args[1], v.Int, Reads); err != nil {
			return err
		}
		return checkAnnounced(v.Args[0], v.Int, Writes)
	case Fill:
		return checkAnnounced(v.Args[0], v.Int, Writes)
	case Begin, End:
		o, _ := v.Aux.(*Object)
		return require(o.Space == Private, "needs a private object")
	case Clear:
		o := v.Args[0]
		return require(o.Op == Const && o.Int != 0 && c.f.Objects[o.Int].Space == Private,
			"needs a constant private object")
	default:
		return nil
	}
}

// checkAnnounced checks that the bytes at a pointer lie within an Access of the right mode. The bounds are tested
// only for the Access, so nothing else would keep those bytes inside their object.
func checkAnnounced(pointer *Value, size uint64, mode Mode) error {
	offset := uint64(0)
	if pointer.Op == PtrAdd && pointer.Args[1].Op == Const {
		offset = pointer.Args[1].Int
		pointer = pointer.Args[0]
	}
	extent, _ := pointer.Aux.(Extent)
	switch {
	case pointer.Op != Access:
		return errors.New("its pointer is not based on an access")
	case offset > extent.Size || size > extent.Size-offset:
		return fmt.Errorf("goes beyond its access of %d bytes", extent.Size)
	case extent.Mode&mode == 0:
		return errors.New("its access has another mode")
	}
	return nil
}
