package ir

// A signature says how an operation's arguments and result are typed. The verifier reads it.
type signature uint8

const (
	special  signature = iota // checked one by one
	sameInt                   // all of one integer type
	sameReal                  // all of one floating-point type
	testInt                   // two integers or objects to I1
	testReal                  // two floats to I1
	convert                   // one argument, to another type
)

// traits are facts about an operation that passes rely on.
type traits uint16

const (
	pure        traits = 1 << iota // the result depends on the arguments and the work-item alone
	commutes                       // the first two arguments may be swapped
	effect                         // must run even if nothing uses it
	terminator                     // ends a block
	hasInt                         // Int is meaningful
	pointerForm                    // only in pointer form
	objectForm                     // only in object form
	divides                        // an integer division or remainder
	bitwise                        // works on each bit by itself
	shift                          // a shift or rotation
	rounding                       // rounds a float to a whole number
	gridQuery                      // asks about the grid of work-items, or the work-item's place in it
)

const variadic = -1

// ops is the table of operations. The verifier, the printer and the parser read it, and passes ask it through the
// methods of Op.
var ops = [opCount]struct {
	name      string
	arity     int
	signature signature
	traits    traits
}{
	Invalid:  {"invalid", 0, special, 0},
	Const:    {"const", 0, special, pure | hasInt},
	Argument: {"argument", 0, special, pure | hasInt},
	Undef:    {"undef", 0, special, 0},
	Phi:      {"phi", variadic, special, 0},

	Add:      {"add", 2, sameInt, pure | commutes | hasInt},
	Sub:      {"sub", 2, sameInt, pure | hasInt},
	Mul:      {"mul", 2, sameInt, pure | commutes | hasInt},
	SDiv:     {"sdiv", 2, sameInt, pure | divides},
	UDiv:     {"udiv", 2, sameInt, pure | divides},
	SRem:     {"srem", 2, sameInt, pure | divides},
	URem:     {"urem", 2, sameInt, pure | divides},
	And:      {"and", 2, sameInt, pure | commutes | bitwise},
	Or:       {"or", 2, sameInt, pure | commutes | bitwise},
	Xor:      {"xor", 2, sameInt, pure | commutes | bitwise},
	Shl:      {"shl", 2, sameInt, pure | shift},
	LShr:     {"lshr", 2, sameInt, pure | shift},
	AShr:     {"ashr", 2, sameInt, pure | shift},
	RotL:     {"rotl", 2, sameInt, pure | shift},
	SMin:     {"smin", 2, sameInt, pure | commutes},
	SMax:     {"smax", 2, sameInt, pure | commutes},
	UMin:     {"umin", 2, sameInt, pure | commutes},
	UMax:     {"umax", 2, sameInt, pure | commutes},
	Clz:      {"clz", 1, sameInt, pure},
	Ctz:      {"ctz", 1, sameInt, pure},
	Popcount: {"popcount", 1, sameInt, pure},

	FAdd:   {"fadd", 2, sameReal, pure},
	FSub:   {"fsub", 2, sameReal, pure},
	FMul:   {"fmul", 2, sameReal, pure},
	FDiv:   {"fdiv", 2, sameReal, pure},
	FMA:    {"fma", 3, sameReal, pure},
	FNeg:   {"fneg", 1, sameReal, pure},
	FAbs:   {"fabs", 1, sameReal, pure},
	Sqrt:   {"sqrt", 1, sameReal, pure},
	Floor:  {"floor", 1, sameReal, pure | rounding},
	Ceil:   {"ceil", 1, sameReal, pure | rounding},
	FTrunc: {"ftrunc", 1, sameReal, pure | rounding},
	Rint:   {"rint", 1, sameReal, pure | rounding},
	FMin:   {"fmin", 2, sameReal, pure},
	FMax:   {"fmax", 2, sameReal, pure},

	Eq:           {"eq", 2, testInt, pure | commutes},
	Ne:           {"ne", 2, testInt, pure | commutes},
	SLt:          {"slt", 2, testInt, pure},
	SLe:          {"sle", 2, testInt, pure},
	ULt:          {"ult", 2, testInt, pure},
	ULe:          {"ule", 2, testInt, pure},
	AddOverflows: {"addoverflows", 2, testInt, pure | commutes},
	SubOverflows: {"suboverflows", 2, testInt, pure},
	MulOverflows: {"muloverflows", 2, testInt, pure | commutes},
	FEq:          {"feq", 2, testReal, pure | commutes},
	FLt:          {"flt", 2, testReal, pure},
	FLe:          {"fle", 2, testReal, pure},
	FUnordered:   {"funordered", 2, testReal, pure | commutes},
	Select:       {"select", 3, special, pure},

	Trunc:       {"trunc", 1, convert, pure},
	ZExt:        {"zext", 1, convert, pure},
	SExt:        {"sext", 1, convert, pure | hasInt},
	FToS:        {"ftos", 1, convert, pure},
	FToU:        {"ftou", 1, convert, pure},
	SToF:        {"stof", 1, convert, pure},
	UToF:        {"utof", 1, convert, pure},
	FConv:       {"fconv", 1, convert, pure},
	HalfToFloat: {"halftofloat", 1, convert, pure},
	FloatToHalf: {"floattohalf", 1, convert, pure},
	Bitcast:     {"bitcast", 1, convert, pure},

	GlobalID:     {"globalid", 0, special, pure | hasInt | gridQuery},
	LocalID:      {"localid", 0, special, pure | hasInt | gridQuery},
	GroupID:      {"groupid", 0, special, pure | hasInt | gridQuery},
	GlobalSize:   {"globalsize", 0, special, pure | hasInt | gridQuery},
	LocalSize:    {"localsize", 0, special, pure | hasInt | gridQuery},
	GlobalOffset: {"globaloffset", 0, special, pure | hasInt | gridQuery},
	WorkDim:      {"workdim", 0, special, pure | gridQuery},

	Shuffle: {"shuffle", 2, special, 0},
	Ballot:  {"ballot", 1, special, 0},

	Call:    {"call", variadic, special, effect},
	Extract: {"extract", 1, special, pure | hasInt},

	Addr:     {"addr", 0, special, pure | pointerForm},
	PtrAdd:   {"ptradd", 2, special, pure | pointerForm},
	Narrow:   {"narrow", 1, special, pure | hasInt | pointerForm},
	PtrToInt: {"ptrtoint", 1, special, pure | pointerForm},
	IntToPtr: {"inttoptr", 1, special, pure | pointerForm},
	Access:   {"access", 1, special, effect | pointerForm},
	Load:     {"load", 1, special, pointerForm},
	Store:    {"store", 2, special, effect | hasInt | pointerForm},
	Atomic:   {"atomic", 3, special, effect | pointerForm},
	Copy:     {"copy", 2, special, effect | hasInt | pointerForm},
	Fill:     {"fill", 2, special, effect | hasInt | pointerForm},
	Begin:    {"begin", 0, special, effect | pointerForm},
	End:      {"end", 0, special, effect | pointerForm},

	Info:           {"info", 1, special, pure | hasInt | objectForm},
	Find:           {"find", 1, special, objectForm},
	Locate:         {"locate", 2, special, objectForm},
	Touch:          {"touch", variadic, special, effect | objectForm},
	Read:           {"read", 3, special, hasInt | objectForm},
	Write:          {"write", 4, special, effect | hasInt | objectForm},
	Update:         {"update", 5, special, effect | hasInt | objectForm},
	MayRace:        {"mayrace", 3, special, objectForm},
	MayBeUnwritten: {"mayunwritten", 3, special, objectForm},
	Clear:          {"clear", 1, special, effect | objectForm},

	Barrier: {"barrier", 1, special, effect | hasInt},
	Fence:   {"fence", 1, special, effect | hasInt},
	Yield:   {"yield", 2, special, effect | hasInt},
	Notify:  {"notify", variadic, special, effect},
	Suspend: {"suspend", variadic, special, effect | hasInt},

	Mark:   {"mark", variadic, special, effect},
	Recall: {"recall", 1, special, 0},

	Jump:   {"jump", 0, special, effect | terminator},
	Branch: {"branch", 1, special, effect | terminator | hasInt},
	Return: {"return", variadic, special, effect | terminator},
}

func (op Op) String() string { return ops[op].name }

// Pure reports whether the result depends on nothing but the arguments and the work-item.
// A pure operation may be repeated, moved, or run where its result is not needed.
func (op Op) Pure() bool { return ops[op].traits&pure != 0 }

// Commutes reports whether the first two arguments may be swapped.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// HasEffect reports whether the operation must run even if nothing uses its result.
func (op Op) HasEffect() bool { return ops[op].traits&effect != 0 }

// IsTerminator reports whether the operation ends a block.
func (op Op) IsTerminator() bool { return ops[op].traits&terminator != 0 }

// IsComparison reports whether the operation is one of Eq to FUnordered.
func (op Op) IsComparison() bool {
	return ops[op].signature == testInt || ops[op].signature == testReal
}

// IsArithmetic reports whether [Evaluator] computes the operation. Those are the operations from Add to Bitcast.
func (op Op) IsArithmetic() bool { return Add <= op && op <= Bitcast }

// IsDivision reports whether the operation is SDiv, UDiv, SRem or URem.
func (op Op) IsDivision() bool { return ops[op].traits&divides != 0 }

// IsBitwise reports whether the operation is And, Or or Xor.
func (op Op) IsBitwise() bool { return ops[op].traits&bitwise != 0 }

// IsShift reports whether the operation is Shl, LShr, AShr or RotL.
func (op Op) IsShift() bool { return ops[op].traits&shift != 0 }

// IsRounding reports whether the operation is Floor, Ceil, FTrunc or Rint.
func (op Op) IsRounding() bool { return ops[op].traits&rounding != 0 }

// IsGridQuery reports whether the operation is an id, GlobalSize, LocalSize, GlobalOffset or WorkDim.
func (op Op) IsGridQuery() bool { return ops[op].traits&gridQuery != 0 }

// IsID reports whether the operation is GlobalID, LocalID or GroupID.
func (op Op) IsID() bool { return op == GlobalID || op == LocalID || op == GroupID }

// CanOverflow reports whether the operation is Add, Sub or Mul, which are those with an [Op.OverflowTest].
func (op Op) CanOverflow() bool { return op == Add || op == Sub || op == Mul }

// IsOrdering reports whether the operation is SLt, SLe, ULt or ULe.
func (op Op) IsOrdering() bool { return op == SLt || op == SLe || op == ULt || op == ULe }

// IsIntegerComparison reports whether the operation is Eq, Ne or an ordering.
func (op Op) IsIntegerComparison() bool { return op == Eq || op == Ne || op.IsOrdering() }

// IsIntegerTest reports whether the operation is an integer comparison or an overflow test.
func (op Op) IsIntegerTest() bool { return ops[op].signature == testInt }

// IsFloatArithmetic reports whether the operation takes and gives floats of one type, as FAdd and Sqrt do.
func (op Op) IsFloatArithmetic() bool { return ops[op].signature == sameReal }

// IsConversion reports whether the operation turns a number into one of another type, as Trunc and Bitcast do.
func (op Op) IsConversion() bool { return ops[op].signature == convert }

// IsAccess reports whether the operation is Read, Write or Update.
func (op Op) IsAccess() bool { return op == Read || op == Write || op == Update }

// IsOverflowTest reports whether the operation is AddOverflows, SubOverflows or MulOverflows.
func (op Op) IsOverflowTest() bool { return AddOverflows <= op && op <= MulOverflows }

// OverflowTest returns the operation that tests an Add, Sub or Mul for overflow.
func (op Op) OverflowTest() Op { return op - Add + AddOverflows }

// Operation returns the Add, Sub or Mul that an overflow test is about.
func (op Op) Operation() Op { return op - AddOverflows + Add }
