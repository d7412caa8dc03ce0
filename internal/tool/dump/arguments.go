package dump

import (
	"bytes"
	"fmt"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/expr"
)

// arguments is the expr.Scope of a launch's arguments. Its work-item is the first.
type arguments struct{ *job.Job }

func (a arguments) Variable(name string) (expr.Value, error) {
	for i, param := range a.Kernel.Params {
		switch arg := &a.Args[i]; {
		case param.Name != name:
		case param.Kind == ir.ValueParam && param.Type != nil:
			return expr.Place(&expr.Block{Name: name, Type: param.Type, Bytes: arg.Value}, 0, param.Type), nil
		case arg.Buffer != nil && arg.Buffer.Allocation != nil:
			block := blockOf(arg.Buffer, arg.Offset)
			block.Name = name
			block.Type = expr.ElementsOf(param.Type, uint64(len(block.Bytes)))
			block.DescribeImage(param, arg.Value)
			return expr.Place(block, 0, block.Type), nil
		}
	}
	return expr.Value{}, fmt.Errorf("%w '%s' with memory that outlasts the launch; the buffers of '%s' are: %s",
		expr.ErrUnknown, name, a.Kernel.Name, strings.Join(Buffers(a.Job), ", "))
}

// blockOf returns the memory of a view from an offset on.
func blockOf(view *memory.View, offset uint64) *expr.Block {
	contents := view.Allocation.Contents()
	start, end := view.Offset+min(offset, view.Size), view.Offset+view.Size
	block := &expr.Block{Space: ir.Global, Address: view.Allocation.Address() + start, Bytes: contents.Bytes[start:end]}
	if contents.Prefix < end {
		block.Written = make([]byte, end-start)
		if contents.Shadow != nil {
			copy(block.Written, contents.Shadow[start:end])
		}
		copy(block.Written, bytes.Repeat([]byte{0xff}, int(max(contents.Prefix, start)-start)))
	}
	return block
}

func (a arguments) Type(name string) *ir.DataType {
	for _, param := range a.Kernel.Params {
		if param.Type != nil && param.Type.Name == name {
			return param.Type
		}
	}
	return nil
}

func (arguments) Block(uint64) *expr.Block { return nil }

func (arguments) Store(*expr.Block, []expr.Write) error { return expr.ErrAssigns }

func (arguments) Builtin(name string, _ []string) (expr.Builtin, error) {
	return nil, fmt.Errorf("only the debugger can call '%s'", name)
}

func (a arguments) Grid() *engine.Grid { return &a.Launch.Grid }

func (arguments) Item() engine.Item { return engine.Item{} }

func (a arguments) SubGroupSize() uint64 { return uint64(a.Kernel.WavefrontSize()) }
