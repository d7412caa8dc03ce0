package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/saturate"
)

// maxInlinedSize bounds the values of a kernel with its calls inlined,
// which can grow exponentially with the depth of the calls.
const maxInlinedSize = 8 << 20

// Inline returns a copy of f in which each call of a defined function is replaced by its body.
// The position of each copied value records the chain of calls that led to it.
func Inline(f *ir.Function) (*ir.Function, error) {
	if _, err := MeasureInlined(f); err != nil {
		return nil, err
	}
	itself := func(callee *ir.Function) (*ir.Function, error) { return callee, nil }
	return inlineAll(f, &inliner{define: itself})
}

// An InlinedSize bounds what Inline would make of a function.
type InlinedSize struct {
	Values       int
	PrivateBytes uint64
	// Recursive says that Inline may fail because a function calls itself. The sizes mean nothing then.
	Recursive bool
}

// MeasureInlined takes far less time than Inline, and has the same error if the result would be too large.
// A kernel is thus refused at once, and not after millions of values have been copied.
func MeasureInlined(f *ir.Function) (InlinedSize, error) {
	return measureInlined(f, map[*ir.Function]InlinedSize{})
}

func measureInlined(f *ir.Function, sizes map[*ir.Function]InlinedSize) (InlinedSize, error) {
	if size, known := sizes[f]; known {
		return size, nil
	}
	sizes[f] = InlinedSize{Recursive: true} // for the calls that lead back here
	size := InlinedSize{Values: f.Size()}
	for v := range f.Values {
		if o, isObject := v.Aux.(*ir.Object); isObject && v.Op == ir.Addr && o.Space == ir.Private {
			size.PrivateBytes = saturate.Sum(size.PrivateBytes, o.Size)
		}
		if v.Op != ir.Call {
			continue
		}
		callee, err := measureInlined(v.Aux.(*ir.Function), sizes)
		if err != nil {
			return size, err
		}
		size.Values += callee.Values
		size.PrivateBytes = saturate.Sum(size.PrivateBytes, callee.PrivateBytes)
		size.Recursive = size.Recursive || callee.Recursive
		if size.Values > maxInlinedSize {
			return size, tooLarge(v.Pos)
		}
	}
	sizes[f] = size
	return size, nil
}

func tooLarge(call *ir.Pos) error {
	return ir.Errorf(call, "the kernel has more than %d operations once its calls are inlined", maxInlinedSize)
}

// InlineLibrary is Inline for built-in functions, whose bodies come from define.
// Their code takes the position of the call.
func InlineLibrary(f *ir.Function, define func(declaration *ir.Function) (*ir.Function, error)) (*ir.Function, error) {
	return inlineAll(f, &inliner{hidden: true, define: func(callee *ir.Function) (*ir.Function, error) {
		if len(callee.Blocks) > 0 {
			return callee, nil
		}
		return define(callee)
	}})
}

// An inliner builds a new function, into which it copies a kernel and its callees.
type inliner struct {
	ir.Builder
	// define returns the function to inline for a callee. If that has no blocks, the call stays.
	define func(*ir.Function) (*ir.Function, error)
	hidden bool           // callees leave no trace in positions
	active []*ir.Function // the calls being expanded

	specialised specialisations
}

func inlineAll(f *ir.Function, in *inliner) (*ir.Function, error) {
	in.Func = &ir.Function{Name: f.Name, Objects: slices.Clone(f.Objects), FiniteMath: f.FiniteMath}
	in.Block = in.Func.NewBlock()
	if _, err := in.expand(f, nil, nil); err != nil {
		return nil, err
	}
	in.Pos = nil
	in.Emit(ir.Return, ir.Void)
	in.Func.Sort()
	in.Func.RemoveTrivialPhis()
	return in.Func, nil
}

// An expansion is one copy of a function's body.
type expansion struct {
	*inliner
	call *ir.Pos // nil for the kernel itself
	args []*ir.Value

	// What stands in the copy for the things of the original:
	values    []*ir.Value               // by ID
	results   map[*ir.Value][]*ir.Value // by inlined call
	objects   map[*ir.Object]*ir.Object
	positions map[*ir.Pos]*ir.Pos
}

// expand copies the body of f after the builder's block, leaves the builder
// where f returns to, and gives the results.
func (in *inliner) expand(f *ir.Function, args []*ir.Value, call *ir.Pos) ([]*ir.Value, error) {
	if slices.Contains(in.active, f) {
		return nil, ir.Errorf(call, "'%s' calls itself, and OpenCL C has no recursion", f.Name)
	}
	if in.Func.ValueCount() > maxInlinedSize {
		return nil, tooLarge(call)
	}
	in.active = append(in.active, f)
	defer func() { in.active = in.active[:len(in.active)-1] }()

	e := &expansion{inliner: in, call: call, args: args, values: make([]*ir.Value, f.ValueCount()),
		results: map[*ir.Value][]*ir.Value{}, objects: map[*ir.Object]*ir.Object{}, positions: map[*ir.Pos]*ir.Pos{}}
	order := f.Blocks
	if len(order) > 1 {
		order = ir.NewCFG(f).Order
	}
	// A block that holds a call becomes several; edges join the last of one to the first of the next.
	first, last := make([]*ir.Block, f.BlockCount()), make([]*ir.Block, f.BlockCount())
	for i, block := range order {
		if i > 0 {
			in.Block = in.Func.NewBlock()
		}
		first[block.ID] = in.Block
		for _, v := range block.Values {
			if err := e.copyValue(v); err != nil {
				return nil, err
			}
		}
		last[block.ID] = in.Block
	}
	var returns []*ir.Value
	for _, block := range order {
		for _, succ := range block.Succs {
			last[block.ID].AddEdge(first[succ.ID])
			for _, phi := range succ.Phis() {
				copied := e.values[phi.ID]
				copied.Args = append(copied.Args, e.value(phi.Args[succ.PredIndex(block)]))
			}
		}
		if block.Terminator().Op == ir.Return {
			returns = append(returns, block.Terminator())
		}
	}
	return e.joinReturns(f, returns, last), nil
}

// joinReturns leads all of f's returns to one block, leaves the builder there, and gives the results.
// Last has, by the ID of each original block, the block in which its copy ends.
func (e *expansion) joinReturns(f *ir.Function, returns []*ir.Value, last []*ir.Block) []*ir.Value {
	if len(returns) == 1 {
		e.Block = last[returns[0].Block.ID]
		return e.arguments(returns[0])
	}
	after := e.Func.NewBlock()
	e.Block = after
	results := make([]*ir.Value, len(f.Results))
	for i, t := range f.Results {
		results[i] = e.Phi(t)
	}
	for _, exit := range returns {
		e.Block = last[exit.Block.ID]
		e.Pos = e.position(exit.Pos)
		e.Jump(after)
		for i, arg := range e.arguments(exit) {
			results[i].Args = append(results[i].Args, arg)
		}
	}
	e.Block = after
	return results
}

func (e *expansion) copyValue(v *ir.Value) error {
	e.Pos = e.position(v.Pos)
	switch v.Op {
	case ir.Return:
		return nil
	case ir.Argument:
		e.values[v.ID] = e.args[v.Int]
		return nil
	case ir.Phi:
		e.values[v.ID] = e.Emit(ir.Phi, v.Type)
		return nil
	case ir.Extract:
		if results, inlined := e.results[v.Args[0]]; inlined {
			e.values[v.ID] = results[v.Int]
			return nil
		}
	case ir.Call:
		callee, err := e.define(v.Aux.(*ir.Function))
		if err != nil {
			return ir.Errorf(e.Pos, "%w", err)
		}
		if len(callee.Blocks) > 0 {
			args := e.arguments(v)
			if e.hidden {
				callee = e.specialised.of(callee, args)
			}
			e.results[v], err = e.expand(callee, args, e.Pos)
			return err
		}
	}
	copied := e.EmitInt(v.Op, v.Type, v.Int, e.arguments(v)...)
	copied.Aux = v.Aux
	if object, ok := v.Aux.(*ir.Object); ok && object != nil && v.Op != ir.Undef {
		copied.Aux = e.object(object)
	}
	e.values[v.ID] = copied
	return nil
}

func (e *expansion) value(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return e.Const(v.Type, v.Int)
	}
	return e.values[v.ID]
}

func (e *expansion) arguments(v *ir.Value) []*ir.Value {
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = e.value(arg)
	}
	return args
}

// maxOwnSize is the largest variable of which each expansion has its own copy. Lift can then turn one copy into
// values even if another must stay in memory.
const maxOwnSize = 1024

// object returns the variable that stands for o in this expansion. Without recursion no two expansions of a function
// are alive at once, so they can share a large variable.
func (e *expansion) object(o *ir.Object) *ir.Object {
	if o.Space != ir.Private || o.Size > maxOwnSize {
		return o
	}
	if e.objects[o] == nil {
		own := *o
		own.Pos = e.position(o.Pos)
		e.objects[o] = &own
	}
	return e.objects[o]
}

// position returns the position of a copied value, which names the call as its caller.
func (e *expansion) position(pos *ir.Pos) *ir.Pos {
	switch {
	case pos == nil || e.hidden && len(e.active) > 1:
		return e.call
	case e.positions[pos] == nil:
		e.positions[pos] = pos.CalledFrom(e.call)
	}
	return e.positions[pos]
}
