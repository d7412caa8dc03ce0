package ir

var atomicOps = map[AtomicKind]Op{
	AtomicAdd: Add, AtomicSub: Sub, AtomicAnd: And, AtomicOr: Or, AtomicXor: Xor,
	AtomicSMin: SMin, AtomicSMax: SMax, AtomicUMin: UMin, AtomicUMax: UMax,
	AtomicFAdd: FAdd, AtomicFMin: FMin, AtomicFMax: FMax,
}

// IsReal reports whether the operation computes with floating-point numbers.
func (k AtomicKind) IsReal() bool { return AtomicFAdd <= k && k <= AtomicFMax }

// OperandType returns the type for which [AtomicKind.Op] is meant, in an operation on integers of type t.
func (k AtomicKind) OperandType(t Type) Type {
	switch {
	case !k.IsReal():
		return t
	case t == I32:
		return F32
	}
	return F64
}

// Op returns the operation that gives the new contents of memory from the old ones and the operand.
// It is Invalid for a load, a store, an exchange and a compare-exchange.
func (k AtomicKind) Op() Op { return atomicOps[k] }

// Evaluator returns the function that gives the contents of memory after the operation, for values of type t.
func (k AtomicKind) Evaluator(t Type) func(old, operand, expected uint64) uint64 {
	switch k {
	case AtomicLoad:
		return func(old, _, _ uint64) uint64 { return old }
	case AtomicStore, AtomicExchange:
		return func(_, operand, _ uint64) uint64 { return operand }
	case AtomicCompareExchange:
		return func(old, operand, expected uint64) uint64 {
			if old == expected {
				return operand
			}
			return old
		}
	}
	return Evaluator(k.Op(), k.OperandType(t), k.OperandType(t))
}
