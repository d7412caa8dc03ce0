package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify returns the first rule of the IR that f breaks, or nil.
// The error numbers values and blocks as f.String does.
func Verify(f *Function) error {
	if len(f.Blocks) == 0 {
		return nil
	}
	c := &verifier{f: f, blocks: make([]*Block, f.BlockCount()), places: make([]place, f.ValueCount())}
	for _, check := range []func(*Block) error{c.recordBlock, c.checkEdges} {
		for _, b := range f.Blocks {
			if err := check(b); err != nil {
				return fmt.Errorf("%s: %s: %w", f.Name, c.printer().block(b), err)
			}
		}
	}
	c.cfg = NewCFG(f)
	for _, check := range []func(*Value) error{c.checkArgs, c.checkForm, c.checkOperation} {
		for v := range f.Values {
			if err := check(v); err != nil {
				p := c.printer()
				return fmt.Errorf("%s: %s: %s: %w", f.Name, p.block(v.Block), p.instruction(v), err)
			}
		}
	}
	return nil
}

type verifier struct {
	f      *Function
	cfg    *CFG
	blocks []*Block // by ID
	places []place  // by ID
	forms  traits   // those seen so far
}

// A place is a value's position in its block.
type place struct {
	value *Value
	index int
}

func (c *verifier) printer() *printer {
	p := newPrinter(Format{})
	p.enter(c.f)
	p.declarations() // which gives the objects their names
	return p
}

func (c *verifier) recordBlock(b *Block) error {
	if b.ID >= len(c.blocks) || c.blocks[b.ID] != nil {
		return errors.New("the block's ID is not its own")
	}
	c.blocks[b.ID] = b
	if len(b.Values) == 0 || !b.Terminator().Op.IsTerminator() {
		return errors.New("the block has no terminator")
	}
	for i, v := range b.Values {
		problem := ""
		switch {
		case v.ID >= len(c.places) || c.places[v.ID].value != nil:
			problem = "appears twice, or its ID is not its own"
		case v.Block != b:
			problem = "names another block as its own"
		case v.Op == Const || v.Op == Invalid:
			problem = "cannot be in a block"
		case v.Op.IsTerminator() && i != len(b.Values)-1:
			problem = "is a terminator before the block's end"
		case v.Op == Phi && i > 0 && b.Values[i-1].Op != Phi:
			problem = "is a phi after the block's start"
		}
		if problem != "" {
			return fmt.Errorf("%s: %s", c.printer().instruction(v), problem)
		}
		c.places[v.ID] = place{v, i}
	}
	return nil
}

var successorCounts = map[Op]int{Return: 0, Jump: 1, Branch: 2}

func (c *verifier) checkEdges(b *Block) error {
	if op := b.Terminator().Op; len(b.Succs) != successorCounts[op] {
		return fmt.Errorf("a %v with %d successors", op, len(b.Succs))
	}
	if b == c.f.Blocks[0] && len(b.Preds) > 0 {
		return errors.New("the entry has a predecessor")
	}
	if err := c.checkNeighbours(b, b.Succs, func(succ *Block) []*Block { return succ.Preds }); err != nil {
		return err
	}
	return c.checkNeighbours(b, b.Preds, func(pred *Block) []*Block { return pred.Succs })
}

func (c *verifier) checkNeighbours(b *Block, neighbours []*Block, back func(*Block) []*Block) error {
	for i, other := range neighbours {
		switch {
		case other.ID >= len(c.blocks) || c.blocks[other.ID] != other:
			return errors.New("an edge leaves the function")
		case slices.Index(neighbours, other) != i:
			return fmt.Errorf("two edges join it with %s", c.printer().block(other))
		case !slices.Contains(back(other), b):
			return fmt.Errorf("%s does not know of their edge", c.printer().block(other))
		}
	}
	return nil
}

func (c *verifier) checkArgs(v *Value) error {
	arity := ops[v.Op].arity
	if v.Op == Phi {
		arity = len(v.Block.Preds)
	}
	if arity != variadic && len(v.Args) != arity {
		return fmt.Errorf("has %d arguments, not %d", len(v.Args), arity)
	}
	for i := range v.Args {
		if problem := c.argProblem(v, i); problem != "" {
			return fmt.Errorf("argument %d %s", i+1, problem)
		}
	}
	return nil
}

func (c *verifier) argProblem(v *Value, i int) string {
	arg := v.Args[i]
	switch {
	case arg == nil:
		return "is nil"
	case arg.Type == Void:
		return "has no result"
	case arg.Op == Const:
		return c.constantProblem(arg)
	case arg.ID >= len(c.places) || c.places[arg.ID].value != arg:
		return "is in no block of the function"
	}
	user := v.Block
	if v.Op == Phi {
		user = user.Preds[i]
	}
	switch {
	case arg.Block == user && v.Op != Phi && c.places[arg.ID].index >= c.places[v.ID].index:
		return "is used before its definition"
	case arg.Block != user && c.cfg.Rank(user) >= 0 && !c.cfg.Dominates(arg.Block, user):
		return "does not dominate its use"
	}
	return ""
}

func (c *verifier) constantProblem(v *Value) string {
	switch {
	case c.f.constants[constant{v.Type, v.Int}] != v || v.Block != nil:
		return "is not one of the function's constants"
	case v.Type == Ptr && v.Int != 0:
		return "is a constant pointer other than null"
	case v.Type == Obj && v.Int != 0 && v.Int >= uint64(len(c.f.Objects)):
		return "names no object"
	}
	return ""
}

var typeForms = [len(types)]traits{Ptr: pointerForm, Obj: objectForm}

func (c *verifier) checkForm(v *Value) error {
	const both = pointerForm | objectForm
	c.forms |= ops[v.Op].traits&both | typeForms[v.Type]
	for _, arg := range v.Args {
		c.forms |= typeForms[arg.Type]
	}
	if c.forms == both {
		return errors.New("mixes the pointer form with the object form")
	}
	return nil
}
