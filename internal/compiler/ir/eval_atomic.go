package ir

var atomicOps = map[AtomicKind]Op{
	AtomicAdd: Add, AtomicSub: Sub, AtomicAnd: And, AtomicOr: Or, AtomicXor: Xor,
	AtomicSMin: SMin, AtomicSMax: SMax, AtomicUMin: UMin, AtomicUMax: UMax,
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
	return Evaluator(k.Op(), t, t)
}
