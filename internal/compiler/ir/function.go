package ir

import "slices"

// A Function is a control-flow graph of values. A function without blocks is a declaration.
type Function struct {
	Name            string
	Params, Results []Type
	Blocks          []*Block // the entry first, which has no predecessors

	// Objects lists the memory that a function in object form can reach. A value of type Obj is an index into it.
	// Object 0 stands for no object, and has no bytes.
	Objects []*Object

	// FiniteMath says of a kernel's entry that its build options promise that there are no NaNs and no infinities.
	FiniteMath bool

	// Returned, Result and ResultOffsets describe the function's result for a debugger.
	//
	// Returned is the source's variable, if any, that the function builds directly in its caller's memory, at the
	// place that its first argument points to.
	Returned *Object
	// Result describes the value that the function returns in the source, if that is known. ResultOffsets has the
	// offset of each of the Results within that value. A function that has a Result but no Results builds the value
	// in its caller's memory.
	Result        *Object
	ResultOffsets []uint64

	valueCount, blockCount int
	constants              map[constant]*Value
}

type constant struct {
	typ  Type
	bits uint64
}

// A Block is a list of values that run in order. Its phis come first, and its one terminator comes last.
type Block struct {
	ID     int
	Values []*Value
	// No two edges join the same pair of blocks.
	Preds, Succs []*Block
}

// A Value is an instruction and its result.
type Value struct {
	ID    int // below Function.ValueCount, for tables indexed by value
	Op    Op
	Type  Type
	Args  []*Value
	Int   uint64 // the operation says what it means
	Aux   any    // the operation says which type it has; always comparable
	Block *Block // nil for a constant
	Pos   *Pos   // may be nil
}

// ValueCount returns a bound on the IDs of f's values.
func (f *Function) ValueCount() int { return f.valueCount }

// BlockCount returns a bound on the IDs of f's blocks.
func (f *Function) BlockCount() int { return f.blockCount }

// NewBlock appends an empty block.
func (f *Function) NewBlock() *Block {
	b := &Block{ID: f.blockCount}
	f.blockCount++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is not in a block yet.
func (f *Function) NewValue(op Op, t Type, args ...*Value) *Value {
	f.valueCount++
	return &Value{ID: f.valueCount - 1, Op: op, Type: t, Args: args}
}

// Const returns the constant of type t that has the low bits of the given word. A function has just one value for
// each constant, so constants can be compared as pointers.
func (f *Function) Const(t Type, bits uint64) *Value {
	key := constant{t, bits & t.Mask()}
	v := f.constants[key]
	if v == nil {
		if f.constants == nil {
			f.constants = map[constant]*Value{}
		}
		v = f.NewValue(Const, t)
		v.Int = key.bits
		f.constants[key] = v
	}
	return v
}

// Bool returns a constant of type I1.
func (f *Function) Bool(truth bool) *Value {
	if truth {
		return f.Const(I1, 1)
	}
	return f.Const(I1, 0)
}

// Values visits the values of every block.
func (f *Function) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// IsConst reports whether v is the constant with the low bits of the given word.
func (v *Value) IsConst(bits uint64) bool { return v.Op == Const && v.Int == bits&v.Type.Mask() }

// Terminator returns the block's last value.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// Phis returns the phis at the block's start.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n]
}

// PredIndex returns the position of pred among b's predecessors, and so among its phis' arguments.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// AddEdge adds to as the last successor of b. The caller must add an argument to each phi of to.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// RemovePred removes a predecessor of b, and the matching argument of each phi. The caller must update the
// successors of pred.
func (b *Block) RemovePred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis() {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// KeepSuccessor turns b's branch into a jump to one of its successors.
func (b *Block) KeepSuccessor(kept *Block) {
	b.Succs[1-slices.Index(b.Succs, kept)].RemovePred(b)
	b.Succs = []*Block{kept}
	end := b.Terminator()
	end.Op = Jump
	end.Args = nil
	end.Int = 0
}
