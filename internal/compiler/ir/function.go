package ir

import "slices"

// A Function is a control-flow graph of values. One without blocks is only declared.
type Function struct {
	Name            string
	Params, Results []Type
	Blocks          []*Block // the entry first, which has no predecessors

	// Objects lists, in object form, the memory that the function can reach. Object 0 stands for none.
	Objects []*Object

	// Returned describes a variable that the function builds in its caller's memory, where its first argument points.
	Returned *Object
	// Result describes what the source says that it returns, if that is known, and ResultOffsets has the place of each of
	// the Results in that. A function without Results builds it in its caller's memory.
	Result        *Object
	ResultOffsets []uint64

	valueCount, blockCount int
	constants              map[constant]*Value
}

type constant struct {
	typ  Type
	bits uint64
}

// A Block is a run of values: phis first, and one terminator last.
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
	Int   uint64
	Aux   any    // comparable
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

// Const returns the one value of f that stands for the low bits of the given word.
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

// AddEdge makes to the next successor of b. The caller extends the phis of to.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// RemovePred forgets a predecessor, in the phis too. The caller mends pred's successors.
func (b *Block) RemovePred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis() {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}
