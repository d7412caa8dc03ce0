package compare

import (
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// An object is a buffer or an image to create on the driver. Its contents are a range of one of the snapshot's blocks.
type object struct {
	block int
	memory.Range
	access foreign.Access
	kind   image.Kind // 0 for a buffer
	layout image.Description
	actual []byte // after the driver's launch
}

func (o *object) of(block []byte) []byte { return block[o.Start:o.End] }

// A binding says which bytes of which object a parameter gets.
type binding struct {
	*ir.Param
	object       *object
	memory.Range // within the object
	access       foreign.Access
	written      bool   // the kernel may write to it
	sub          bool   // it is a sub-buffer of the object
	omitted      uint64 // the bytes of shared virtual memory that lie before the pointer
}

func accessOf(view *capture.View) foreign.Access {
	switch {
	case view.ReadOnly:
		return foreign.ReadOnly
	case view.WriteOnly:
		return foreign.WriteOnly
	}
	return foreign.ReadWrite
}

// layOut decides which objects the driver needs, and binds the parameters to them. Arguments that share memory on
// clinic must share an object on the driver. If they cannot, the launch is skipped.
func (c *comparison) layOut() error {
	for i, param := range c.job.Kernel.Params {
		arg := &c.inputs.Args[i]
		switch {
		case arg.View == nil:
			continue
		case arg.View.Block == capture.Released:
			return skipf("its argument '%s' has been released", param.Name)
		case arg.Offset != 0 && arg.Offset >= arg.View.Size:
			return skipf("its argument '%s' points outside its shared virtual memory", param.Name)
		}
		b, err := c.bind(param, arg)
		if err != nil {
			return err
		}
		b.written = c.job.Kernel.Writes(i)
		c.bindings = append(c.bindings, b)
	}
	for a, b := range c.aliases {
		if a.object != b.object {
			return skipf("'%s' and '%s' share memory, and one is an image or points into the middle of it", a.Name, b.Name)
		}
	}
	return c.refuseLookingBack()
}

// refuseLookingBack skips a launch that accesses shared virtual memory before one of its pointers, because the driver
// gets a buffer that starts at the pointer. To find out, it runs the launch again with that memory cut off, and looks
// for new errors.
func (c *comparison) refuseLookingBack() error {
	omitsMemory := slices.ContainsFunc(c.bindings, func(b *binding) bool { return b.omitted > 0 })
	if !omitsMemory || firstUndefined(c.result.Findings) != nil {
		return nil
	}
	k, err := c.load(config{})
	if err != nil {
		return err
	}
	result, err := c.rerun(k, func(r *capture.Replay) {
		for _, b := range c.bindings {
			arg := &r.Args[b.Index]
			arg.Buffer.Offset += b.omitted
			arg.Buffer.Size -= b.omitted
			arg.Offset = 0
		}
	}, nil)
	if err == nil && firstUndefined(result.Findings) != nil {
		return skipf("it reaches the shared virtual memory before one of its arguments")
	}
	return err
}

// bind returns the binding for an argument that has memory.
func (c *comparison) bind(param *ir.Param, arg *capture.Arg) (b *binding, err error) {
	view := arg.View
	viewed := memory.Range{Start: view.Offset, End: view.Offset + view.Size}
	o := &object{block: view.Block, access: accessOf(view)}
	b = &binding{Param: param, access: o.access, omitted: arg.Offset}
	switch {
	case param.Kind == ir.ImageParam:
		o.Range = viewed
		b.Range = memory.Range{End: view.Size}
		o.kind, _ = image.ParseKind(param.ImageType)
		if o.layout, err = image.DecodeDescription(arg.Value, o.kind, view.Size); err != nil {
			return nil, err
		}
	case b.omitted > 0:
		// A sub-buffer must be aligned, and a pointer need not be. So the pointer gets a buffer of its own.
		o.Range = memory.Range{Start: viewed.Start + b.omitted, End: viewed.End}
		b.Range = memory.Range{End: view.Size - b.omitted}
	default:
		o.Range = memory.Range{End: c.inputs.Blocks[view.Block].Size}
		b.Range = viewed
		b.sub = viewed != o.Range
	}
	b.object = c.addObject(o)
	return b, nil
}

// addObject adds an object and returns it. If there already is one with the same memory and layout, it returns that
// one instead, which then allows the access of both.
func (c *comparison) addObject(o *object) *object {
	for _, known := range c.objects {
		if known.block == o.block && known.Range == o.Range && known.kind == o.kind && known.layout == o.layout {
			if known.access != o.access {
				known.access = foreign.ReadWrite
			}
			return known
		}
	}
	c.objects = append(c.objects, o)
	return o
}

// aliases visits the pairs of parameters that share bytes, of which the second may be written.
func (c *comparison) aliases(yield func(a, b *binding) bool) {
	inBlock := func(b *binding) memory.Range {
		return memory.Range{Start: b.object.Start + b.Start, End: b.object.Start + b.End}
	}
	for _, a := range c.bindings {
		for _, b := range c.bindings {
			share := a.object.block == b.object.block && inBlock(a).Overlaps(inBlock(b))
			if a != b && b.written && share && !yield(a, b) {
				return
			}
		}
	}
}

func (c *comparison) bindingOf(param *ir.Param) *binding {
	if i := slices.IndexFunc(c.bindings, func(b *binding) bool { return b.Index == param.Index }); i >= 0 {
		return c.bindings[i]
	}
	return nil
}
