package ir

// An Op is an operation. In the comments, a, b and c are the arguments in order.
type Op uint8

// Values without a computation.
const (
	Invalid Op = iota
	// Const is the bits in Int. It belongs to no block. The only constant of type Ptr is null.
	Const
	// Argument is parameter number Int of the function.
	Argument
	// Undef is the value of a variable that nothing has written: zero.
	// Aux is the variable's *Object, or nil.
	Undef
	// Phi is its n-th argument when control comes from the n-th predecessor.
	Phi

	// Add is a + b. For Add, Sub and Mul, Int is [SignedArithmetic] if the source
	// forbids signed overflow; the result wraps all the same.
	Add
	Sub
	Mul
	// SDiv is a / b. A division or remainder by zero gives zero, and the least integer over -1 wraps.
	SDiv
	UDiv
	SRem
	URem
	And
	Or
	Xor
	// Shl is a << b. Shifts and rotations take b, of a's type, modulo the width.
	Shl
	LShr
	AShr
	RotL
	SMin
	SMax
	UMin
	UMax
	// Clz counts leading zeros. Clz and Ctz of zero give the width.
	Clz
	Ctz
	Popcount

	// FAdd is a + b. Floating point is IEEE 754 with denormals, rounded to nearest even.
	FAdd
	FSub
	FMul
	FDiv
	// FMA is a * b + c, rounded once.
	FMA
	FNeg
	FAbs
	Sqrt
	Floor
	Ceil
	// FTrunc rounds towards zero, and Rint to the nearest even integer.
	FTrunc
	Rint
	// FMin is b if b < a or a is NaN, otherwise a. FMax is alike.
	FMin
	FMax

	// Eq compares integers or objects. Front ends compare pointers through PtrToInt.
	Eq
	Ne
	SLt
	SLe
	ULt
	ULe
	// AddOverflows says whether a + b overflows as a signed number. The next two are alike.
	AddOverflows
	SubOverflows
	MulOverflows
	// FEq is a == b. FEq, FLt and FLe are false if either side is NaN; FUnordered is true just then.
	FEq
	FLt
	FLe
	FUnordered
	// Select is b if a, otherwise c.
	Select

	Trunc
	ZExt
	// SExt has [SmallOperand] as its Int where that is proved.
	SExt
	// FToS rounds towards zero and saturates; NaN gives zero. FToU is alike.
	FToS
	FToU
	SToF
	UToF
	// FConv converts between F32 and F64.
	FConv
	// HalfToFloat widens the half in an I16 to an F32. FloatToHalf rounds to nearest even.
	HalfToFloat
	FloatToHalf
	// Bitcast keeps the bits between types of one width, other than Ptr.
	Bitcast

	// GlobalID is get_global_id(Int), where Int is 0, 1 or 2. It and the next five are I64.
	GlobalID
	LocalID
	GroupID
	GlobalSize
	LocalSize
	GlobalOffset
	// WorkDim is get_work_dim(), an I32.
	WorkDim

	// Shuffle is the a of lane b, an I32 taken modulo the width, of the wavefront. A wavefront is the device's
	// number of work-items with consecutive local numbers. It gives zero for a lane that does not execute it now.
	Shuffle
	// Ballot is an I64 with a bit for each lane of the wavefront that executes it now, and for which a holds.
	Ballot

	// Call calls Aux, a *Function, and gives a Tuple. Extract is result number Int of a.
	Call
	Extract

	// Addr points to the start of Aux, an *Object.
	Addr
	// PtrAdd is a advanced by b bytes, an I64.
	PtrAdd
	// Narrow is a, which points to an array of Int bytes that is a member, not the last, of a struct.
	// Accesses through the result should stay in that array. Aux is a [Member].
	Narrow
	PtrToInt
	IntToPtr
	// Access is a, and announces one access of the source that starts there; Aux is its [Extent].
	// The accesses below take an Access, or a PtrAdd of one and a constant, as their pointer.
	Access
	// Load reads a value at a.
	Load
	// Store writes b at a. For Store and Write, Int is [MaybePadding] or 0.
	Store
	// Atomic applies Aux, an [Atomicity], at a with the operand b, and gives the old value.
	// For a compare-exchange c is the value expected; otherwise it is zero.
	Atomic
	// Copy copies Int bytes from b to a, both an Access. They overlap exactly or not at all.
	Copy
	// Fill sets Int bytes at a, an Access, to b, an I8.
	Fill
	// Begin starts the life of Aux, a private *Object: it holds zeros that nobody wrote.
	Begin

	// Info is the [Field] Int of the object a.
	Info
	// Find is the global object that holds the address a, or object 0, which has no bytes.
	Find
	// Touch stands where the Access with the Extent in Aux stood. It is to the object a at
	// offset b, and c says whether it lies inside. If the pointer was narrowed, two
	// more arguments give the array's offset and size. It does nothing: checks start from it.
	Touch
	// Read is the value at offset b, an I64, of the object a if c holds; otherwise zero.
	// Any alignment will do. Int is [Volatile] or 0.
	Read
	// Write writes its fourth argument at offset b of the object a, if c holds.
	Write
	// Update is Atomic at offset b of the object a, with two more arguments, if c holds; otherwise zero.
	Update
	// MayRace is c, or false where it is proved that no other work-item can race with the access that
	// Aux, an [Extent], describes at offset b of the object a. Engines never see it.
	// With an empty Extent, it is false where that is proved of all accesses whose objects have no shadow that shows order.
	MayRace
	// MayBeUnwritten is c, or false where it is proved that every bit is set which Aux, an [Extent], describes at
	// offset b of a, the shadow that says what is written of a local or private object. Engines never see it.
	MayBeUnwritten
	// Clear sets every byte of the private object a, a constant, to zero.
	Clear

	// Barrier waits for the whole group. Its argument, an I32, has the [FenceLocal] and [FenceGlobal] flags.
	Barrier
	// Fence orders memory like mem_fence(a). Aux is an [Atomicity] without a Kind.
	// As a wavefront runs in lockstep, its barrier is a Fence with [WavefrontScope].
	Fence
	// Notify tells the host of Aux, a [Notice], with the remaining arguments, if a holds.
	Notify
	// Suspend stands for a barrier in a kernel that was cut at its barriers: when the function returns,
	// the work-item is to go on in piece number Int, with these arguments. Piece 0 means that it is done.
	Suspend

	// Mark tells a debugger what Aux, a [Marker], says. Only a kernel that is being stepped through has these two.
	Mark
	// Recall is a, which was loaded from the lifted variable of Aux, a [Marker], unless a debugger has set that.
	Recall

	// Jump goes to the only successor.
	Jump
	// Branch goes to the first successor if a, otherwise to the second. Int is [Implicit] or 0.
	Branch
	// Return ends the function with its arguments as the results.
	Return

	opCount
)

// SignedArithmetic is the Int of an Add, Sub or Mul whose signed overflow is a bug.
const SignedArithmetic = 1

// SmallOperand is the Int of an SExt whose operand lies in, or very near, the middle half of
// its type's signed range, so that a small number can be added to it before or after the extension.
const SmallOperand = 1

// WholeObject is the array size in a Touch through a pointer that turns out not to be narrowed.
const WholeObject = ^uint64(0)

// Volatile is the Int of a Read that must see what other groups write meanwhile.
const Volatile = 1

// These bits of the Int of a Read, Write or Update say what the results owe to the order of work-items.
// The prover sets them for a launch, so that an engine may take liberties with all other accesses.
const (
	// InOrder says that several work-items of a group may make the access at one place, once each.
	// They must make it in the order of their numbers.
	InOrder = 2
	// InLockstep says that the access may meet another that a lane of the same wavefront makes at another time.
	// It must be made where it stands, by exactly the lanes of a wavefront of the device together.
	InLockstep = 4
)

// MaybePadding is the Int of a Store or Write that copies bytes which may belong to no member.
const MaybePadding = 1

// Implicit is the Int of a Branch that stands for no decision in the source.
const Implicit = 1

// Pinned is a bit of the Int of a Branch that must keep both its edges, in their order, even if its condition is known.
// Without an edge, the blocks of the two sides might run in another order, or outside their loop.
const Pinned = 2

// The flags of Barrier and Fence, as in OpenCL C.
const (
	FenceLocal  = 1
	FenceGlobal = 2
)
