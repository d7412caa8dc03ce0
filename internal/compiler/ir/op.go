package ir

// An Op is an operation. In the comments on the operations, a, b and c are a value's arguments in order, and Int
// and Aux are its fields of those names. A prefix S or U means that integers are read as signed or as unsigned, and
// a prefix F means floating point.
type Op uint8

// The operations.
const (
	Invalid Op = iota
	// Const is the constant whose bits are in Int. It belongs to no block. The only constant of type Ptr is null.
	Const
	// Argument is parameter number Int of the function.
	Argument
	// Undef is the value of a variable that nothing has written. It is zero, but the checks treat it as
	// uninitialised. Aux is the variable's *Object, or nil.
	Undef
	// Phi is its n-th argument when control comes from the n-th predecessor.
	Phi

	// Add is a + b. The results of Add, Sub and Mul wrap around. Their Int is [SignedArithmetic] if signed overflow
	// is a bug in the source, which does not change the result.
	Add
	Sub
	Mul
	// SDiv is a / b, rounded towards zero, and SRem is the remainder of that. A division or remainder by zero gives
	// zero. Dividing the least integer by -1 wraps around.
	SDiv
	UDiv
	SRem
	URem
	And
	Or
	Xor
	// Shl is a << b. LShr shifts right with zeros, AShr shifts right with the sign, and RotL rotates left. In all
	// four, b has a's type and is taken modulo its width.
	Shl
	LShr
	AShr
	RotL
	SMin
	SMax
	UMin
	UMax
	// Clz counts leading zeros, and Ctz trailing zeros. For zero, both give the width.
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
	// FTrunc rounds towards zero. Rint rounds to the nearest integer, and in a tie to the even one.
	FTrunc
	Rint
	// FMin is b if b < a or a is NaN, and otherwise a. FMax is the same with b > a.
	FMin
	FMax

	// Eq is a == b, for integers or objects. Front ends compare pointers through PtrToInt. All comparisons give an
	// I1.
	Eq
	Ne
	SLt
	SLe
	ULt
	ULe
	// AddOverflows says whether a + b overflows as a signed number. SubOverflows and MulOverflows do the same for a
	// - b and a * b.
	AddOverflows
	SubOverflows
	MulOverflows
	// FEq is a == b. FEq, FLt and FLe are false if either argument is NaN, and FUnordered is true in exactly that
	// case.
	FEq
	FLt
	FLe
	FUnordered
	// Select is b if a, otherwise c.
	Select

	// Trunc keeps the low bits of an integer. ZExt widens one with zeros.
	Trunc
	ZExt
	// SExt widens an integer with its sign. Its Int is [SmallOperand] where the prover has shown that.
	SExt
	// FToS and FToU convert to an integer. They round towards zero and saturate, and NaN gives zero.
	FToS
	FToU
	// SToF and UToF convert an integer to floating point, and round to nearest even.
	SToF
	UToF
	// FConv converts between F32 and F64.
	FConv
	// HalfToFloat widens the half in an I16 to an F32. FloatToHalf rounds to nearest even.
	HalfToFloat
	FloatToHalf
	// Bitcast gives the bits of a another type of the same width. Neither type may be Ptr.
	Bitcast

	// GlobalID is get_global_id(Int), where Int is 0, 1 or 2. It and the next five operations give an I64.
	GlobalID
	LocalID
	GroupID
	GlobalSize
	LocalSize
	GlobalOffset
	// WorkDim is get_work_dim(), an I32.
	WorkDim

	// Shuffle is the value that a has in lane b of the work-item's wavefront. b is an I32, and is taken modulo the
	// wavefront's size. The result is zero if that lane does not execute the Shuffle at the same time.
	Shuffle
	// Ballot is an I64 with a bit set for each lane of the wavefront that executes it at the same time, and in
	// which a is true.
	Ballot

	// Call calls Aux, a *Function, and gives a Tuple. Extract is result number Int of a.
	Call
	Extract

	// Addr is a pointer to the start of Aux, an *Object. The operations from here to End occur only in pointer
	// form.
	Addr
	// PtrAdd is a advanced by b bytes, an I64.
	PtrAdd
	// Narrow is the pointer a, and says that it points to an array of Int bytes that is a member of a struct, or
	// a row of another array. Accesses through the result should stay within it. Aux is the [Member], or the zero one.
	Narrow
	PtrToInt
	IntToPtr
	// Access is the pointer a, and announces that one access of the source starts there. Aux is its [Extent]. The
	// pointer of a Load, a Store or an Atomic must be an Access, or a PtrAdd of an Access and a constant, and the
	// bytes must lie within the Extent.
	Access
	// Load reads a value at a.
	Load
	// Store writes b at a. For Store and Write, Int may have [MaybePadding] and the bits declared with it.
	Store
	// Atomic applies the operation in Aux, an [Atomicity], to the memory at a, with the operand b. It gives the old
	// value. For a compare-exchange, c is the expected value, and otherwise c is zero.
	Atomic
	// Copy copies Int bytes from b to a, each of which is an Access. The two ranges are either the same or
	// disjoint.
	Copy
	// Fill sets Int bytes at a, an Access, to b, an I8.
	Fill
	// Begin starts the lifetime of Aux, a private *Object. The object then holds zeros, which count as unwritten.
	Begin
	// End ends that lifetime. Until the next Begin, every access lies outside the object. An object to which no pointer
	// can be left needs no End.
	End

	// Info is a [Field] of the object a, and Int says which. The operations from here to Clear occur only in object
	// form.
	Info
	// Find is the global object that contains the address a. If there is none it is object 0, which has no bytes.
	Find
	// Locate is the address at which this process holds offset b of the object a, an I64. For a local or private
	// object that is the work-item's own copy. It serves as an argument of a Notify whose receiver reads or changes
	// the memory. A Fence must follow that Notify before the kernel reads what has changed.
	Locate
	// Touch marks one access of the source, and stands where its Access stood. It does nothing itself, but the
	// checks insert their tests there. The access is at offset b of the object a, Aux is its [Extent], and c says
	// whether it lies inside the object. If the pointer came from a Narrow, two more arguments give the array's
	// offset and size.
	Touch
	// Read is the value at offset b, an I64, of the object a. If c is false, it reads nothing and is zero. The
	// offset need not be aligned. Int may have the bits [Volatile], [InOrder], [InLockstep] and [Hidden].
	Read
	// Write writes its fourth argument at offset b of the object a, if c holds.
	Write
	// Update is the object form of Atomic. It works at offset b of the object a, and its fourth and fifth arguments
	// are the operand and the expected value. If c is false, it does nothing and is zero.
	Update
	// MayRace is a question for the prover, and is replaced before an engine sees the kernel. It becomes false if
	// no other work-item can race with the access at offset b of the object a, which Aux, an [Extent], describes.
	// Otherwise it becomes c.
	MayRace
	// MayBeUnwritten is another question for the prover. Here a is the shadow that records which bits of a local or
	// private object are written. It becomes false if all the bits that Aux, an [Extent], covers at offset b of
	// that shadow are sure to be set. Otherwise it becomes c.
	MayBeUnwritten
	// Clear sets every byte of the private object a, a constant, to zero.
	Clear

	// Barrier waits until the whole work-group has arrived. Its argument, an I32, has flags such as [FenceLocal].
	Barrier
	// Fence orders the memory that the flags in a name. Aux is an [Atomicity] without a Kind. A wavefront runs in
	// lockstep and has nothing to wait for, so a sub-group's barrier is a Fence whose Int is [WavefrontBarrier].
	Fence
	// Yield lets other wavefronts and groups run, in a loop that may wait for them. The whole wavefront may pause
	// there, and the result, an I1, says whether it has. It does so now and then, and usually at once if a is true in
	// all the lanes that execute it. a says that this round of the loop has changed nothing, and b is the result of the
	// Yield in the round before. Int numbers the kernel's Yields.
	Yield
	// Notify sends Aux, a [Notice], and the arguments after a to the host, if a is true.
	Notify
	// Suspend replaces a barrier in a kernel that has been cut into pieces at its barriers. It says that after the
	// function has returned, the work-item goes on in piece number Int, with Suspend's arguments as that piece's.
	// Piece 0 means that the work-item has finished.
	Suspend

	// Mark tells a debugger what Aux, a [Marker], says. Mark and Recall occur only in a kernel that is being
	// debugged, except for a [Probe].
	Mark
	// Recall is a, the value of a load from a lifted variable, which Aux, a [Marker], names. If a debugger has
	// changed that variable, Recall is the new value instead.
	Recall

	// Jump goes to the only successor.
	Jump
	// Branch goes to the first successor if a is true, and otherwise to the second. Int may have the bits
	// [Implicit], [Pinned], [BeyondRange] and [InExpression].
	Branch
	// Return ends the function with its arguments as the results.
	Return

	opCount
)

// SignedArithmetic is the Int of an Add, Sub or Mul whose signed overflow is a bug.
const SignedArithmetic = 1

// SmallOperand is the Int of an SExt whose operand lies in, or very near, the middle half of its type's signed
// range. Adding a small number to such an operand cannot wrap, so it gives the same result before or after the
// extension.
const SmallOperand = 1

// WholeObject is the array size in a Touch whose pointer turns out at run time not to come from a Narrow.
const WholeObject = ^uint64(0)

// Volatile is a bit of the Int of a Read that must see what other work-groups write while the kernel runs.
const Volatile = 1

// These bits of the Int of a Read, Write or Update say that the kernel's results may depend on the order in which
// work-items make the access. The prover sets them for a launch. An engine is free to reorder the accesses that
// have neither.
const (
	// InOrder says that several work-items of a group may make the access at the same place, once each. They must
	// make it in the order of their linear local ids.
	InOrder = 2
	// InLockstep says that the access may touch the same bytes as one that another lane of its wavefront makes at
	// another time. It must not be moved, and the lanes that make it together must be exactly those of one of the
	// device's wavefronts.
	InLockstep = 4
)

// Hidden is a bit of the Int of an access that stands for none in the source. A debugger does not show it.
const Hidden = 8

// These bits of the Int of a Store or Write describe a part of a struct that is copied as a whole.
const (
	// MaybePadding says that the bytes may belong to no member. Without MaybeUnused, they surely belong to none.
	MaybePadding = 1
	// MaybeUnused says that the bytes may belong to a member that is often used only in part: an array or a union.
	MaybeUnused = 64
	// StartsElement goes with MaybeUnused, for the first member of a struct that is an element of an array.
	// ContinuesElement is for the further members of that element, whose stores follow.
	StartsElement    = 128
	ContinuesElement = 256
)

// InAnyRound is the Int of a Barrier at which work-items may meet in different rounds of the loops around it. OpenCL C
// forbids that, but a machine's instruction only counts arrivals.
const InAnyRound = 1

// Implicit is a bit of the Int of a Branch that stands for no decision in the source.
const Implicit = 1

// BeyondRange is a bit of the Int of the Branch by which the work-items that a partial group lacks leave the kernel.
const BeyondRange = 4

// InExpression is a bit of the Int of a Branch that stands for ?:, && or ||, in an expression whose value is used.
const InExpression = 8

// Pinned is a bit of the Int of a Branch that must keep both its edges, in their order, even if its condition is
// known. Removing an edge could change the order of the [CFG] or take blocks out of their loop, and with that
// change the order in which divergent lanes run.
const Pinned = 2

// Synchronises is a bit of the Int of a volatile Read or Write by which work-items wait for each other. A check sets it.
const Synchronises = 16

// Seldom is a bit of the Int of a Read or Write whose condition is mostly false in all work-items. It is only a hint.
const Seldom = 32

// WavefrontBarrier is the Int of a Fence that stands for a sub-group's barrier.
const WavefrontBarrier = 1

// The flags of Barrier and Fence. The first three are as in OpenCL C.
const (
	FenceLocal  = 1
	FenceGlobal = 2
	FenceImages = 4
	// FenceCopies is the flag of the barrier in wait_group_events, which orders only what asynchronous copies access.
	FenceCopies = 8
)
