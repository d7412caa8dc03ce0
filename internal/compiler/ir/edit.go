package ir

import (
	"maps"
	"slices"
)

// Sort removes the unreachable blocks, puts the others in the CFG's order, and returns that CFG. Afterwards every
// value except a phi comes after its arguments.
func (f *Function) Sort() *CFG {
	cfg := NewCFG(f)
	for _, b := range f.Blocks {
		if cfg.Rank(b) < 0 {
			for _, succ := range b.Succs {
				succ.RemovePred(b)
			}
		}
	}
	f.Blocks = slices.Clone(cfg.Order)
	return cfg
}

// SplitEdge puts a new block on the edge between two blocks, and returns it.
func (f *Function) SplitEdge(from, to *Block) *Block {
	middle := f.NewBlock()
	(&Builder{Func: f, Block: middle, Pos: from.Terminator().Pos}).Emit(Jump, Void)
	middle.Preds = []*Block{from}
	middle.Succs = []*Block{to}
	from.Succs[slices.Index(from.Succs, to)] = middle
	to.Preds[to.PredIndex(from)] = middle
	return middle
}

// Before calls emit with a builder that inserts values just before v. emit must not add blocks.
func (f *Function) Before(v *Value, emit func(b *Builder)) {
	block := v.Block
	at := slices.Index(block.Values, v)
	rest := slices.Clone(block.Values[at:])
	block.Values = block.Values[:at]
	emit(&Builder{Func: f, Block: block, Pos: v.Pos})
	block.Values = append(block.Values, rest...)
}

// If emits a conditional: the code that then emits runs only where the condition holds, and the builder goes on
// after it. The results are phis, each of a value that then returned and the matching value of otherwise.
func (b *Builder) If(condition *Value, then func() []*Value, otherwise ...*Value) []*Value {
	body, after := b.Func.NewBlock(), b.Func.NewBlock()
	b.Branch(condition, body, after)
	b.Block = body
	results := then()
	b.Jump(after)
	b.Block = after
	for i, result := range results {
		results[i] = b.Phi(result.Type, otherwise[i], result)
	}
	return results
}

// Repeat emits a loop that runs the code from body with each I64 index from 0 to count-1. count must be at least 1.
func (b *Builder) Repeat(count uint64, body func(index *Value)) {
	header, after := b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(header)
	b.Block = header
	index := b.Phi(I64, b.Const(I64, 0))
	body(index)
	next := b.OpConst(Add, index, 1)
	index.Args = append(index.Args, next)
	b.Branch(b.OpConst(ULt, next, count), header, after)
	b.Block = after
}

// Clone returns a copy of f, which shares its objects. Each value and block keeps its ID.
func (f *Function) Clone() *Function {
	clone := *f
	clone.Objects = slices.Clone(f.Objects)
	clone.constants = map[constant]*Value{}
	values := make([]Value, f.valueCount)
	blocks := make([]Block, f.blockCount)
	var spare []*Value // lists are cut from larger pieces, as there is one for each value
	copyValues := func(list []*Value) []*Value {
		if len(list) > len(spare) {
			spare = make([]*Value, max(len(list), min(f.valueCount, 1024)))
		}
		copies := spare[:len(list):len(list)]
		spare = spare[len(list):]
		for i, v := range list {
			copies[i] = &values[v.ID]
		}
		return copies
	}
	copyBlocks := func(list []*Block) []*Block {
		copies := make([]*Block, len(list))
		for i, b := range list {
			copies[i] = &blocks[b.ID]
		}
		return copies
	}
	for key, v := range f.constants {
		values[v.ID] = *v
		clone.constants[key] = &values[v.ID]
	}
	for _, b := range f.Blocks {
		blocks[b.ID] = Block{
			ID: b.ID, Values: copyValues(b.Values), Preds: copyBlocks(b.Preds), Succs: copyBlocks(b.Succs),
		}
		for _, v := range b.Values {
			values[v.ID] = *v
			values[v.ID].Args = copyValues(v.Args)
			values[v.ID].Block = &blocks[b.ID]
		}
	}
	clone.Blocks = copyBlocks(f.Blocks)
	return &clone
}

// Renumber gives the values and blocks of f the lowest IDs, in their present order, and forgets the constants that
// nothing uses. Tables by ID, and clones, then take no room for what has been removed. No value that is in no block,
// and no table by ID, may be used afterwards.
func (f *Function) Renumber() {
	f.renumberBlocks()
	byID := make([]*Value, f.valueCount)
	for v := range f.Values {
		byID[v.ID] = v
		for _, arg := range v.Args {
			byID[arg.ID] = arg
		}
	}
	maps.DeleteFunc(f.constants, func(_ constant, v *Value) bool { return byID[v.ID] == nil })
	f.valueCount = 0
	for _, v := range byID {
		if v != nil {
			v.ID = f.valueCount
			f.valueCount++
		}
	}
}

func (f *Function) renumberBlocks() {
	byID := make([]*Block, f.blockCount)
	for _, b := range f.Blocks {
		byID[b.ID] = b
	}
	f.blockCount = 0
	for _, b := range byID {
		if b != nil {
			b.ID = f.blockCount
			f.blockCount++
		}
	}
}
