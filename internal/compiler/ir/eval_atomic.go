package ir

var atomicOps = map[AtomicKind]Op{
	AtomicAdd: Add, AtomicSub: Sub, AtomicAnd: And, AtomicOr: Or, AtomicXor: Xor,
	AtomicSMin: SMin, AtomicSMax: SMax, AtomicUMin: UMin, AtomicUMax: UMax,
}

// Op returns the operation that gives the new contents of memory from the old ones and the operand.
// It is Invalid for a load, a store, an exchange and a compare-exchange.
func (k AtomicKind) Op() Op { return atomicOps[k] }
