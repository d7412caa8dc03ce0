package compare

import (
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// An object is a buffer or an image on the driver. It has a part of one of the snapshot's blocks.
type object struct {
	block int
	memory.Range
	access foreign.Access
	kind   image.Kind // 0 for a buffer
	layout image.Description
	actual []byte // after the driver's launch
}

func (o *object) of(block []byte) []byte { return block[o.Start:o.End] }

// A binding is the memory of a parameter.
type binding struct {
	*ir.Param
	object       *object
	memory.Range // within the object
	access       foreign.Access
	written      bool // by the kernel, perhaps
	sub          bool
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

// layOut decides which objects the driver needs. Arguments that share memory on clinic do so there.
func (t *trial) layOut() error {
	for i, param := range t.job.Kernel.Params {
		arg := &t.inputs.Args[i]
		switch {
		case arg.View == nil:
			continue
		case arg.View.Block == capture.Released:
			return skipf("its argument '%s' has been released", param.Name)
		case arg.Offset != 0 && arg.Offset >= arg.View.Size:
			return skipf("its argument '%s' points outside its shared virtual memory", param.Name)
		}
		b, err := t.bind(param, arg)
		if err != nil {
			return err
		}
		b.written = t.job.Kernel.Writes(i)
		t.bindings = append(t.bindings, b)
	}
	for a, b := range t.aliases {
		if a.object != b.object {
			return skipf("'%s' and '%s' share memory, and one is an image or points into the middle of it", a.Name, b.Name)
		}
	}
	return t.refuseLookingBack()
}

// refuseLookingBack finds out whether a launch needs the memory before a pointer, which the driver does not get.
func (t *trial) refuseLookingBack() error {
	if !slices.ContainsFunc(t.bindings, func(b *binding) bool { return b.omitted > 0 }) || undefines(t.result.Findings) != nil {
		return nil
	}
	k, err := t.load(t.subject, form{})
	if err != nil {
		return err
	}
	result, err := t.rerun(k, func(r *capture.Replay) {
		for _, b := range t.bindings {
			arg := &r.Args[b.Index]
			arg.Buffer.Offset, arg.Buffer.Size, arg.Offset = arg.Buffer.Offset+b.omitted, arg.Buffer.Size-b.omitted, 0
		}
	}, nil)
	if err == nil && undefines(result.Findings) != nil {
		return skipf("it reaches the shared virtual memory before one of its arguments")
	}
	return err
}

func (t *trial) bind(param *ir.Param, arg *capture.Arg) (b *binding, err error) {
	view := arg.View
	seen := memory.Range{Start: view.Offset, End: view.Offset + view.Size}
	o := &object{block: view.Block, Range: memory.Range{End: t.inputs.Blocks[view.Block].Size}, access: accessOf(view)}
	b = &binding{Param: param, Range: seen, access: o.access, sub: seen != o.Range}
	if b.omitted = arg.Offset; b.omitted > 0 { // a sub-buffer could start at few places
		o.Range, b.Range, b.sub = memory.Range{Start: seen.Start + b.omitted, End: seen.End}, memory.Range{End: view.Size - b.omitted}, false
	}
	if param.Kind == ir.ImageParam {
		o.Range, b.Range, b.sub = seen, memory.Range{End: view.Size}, false
		o.kind, _ = image.ParseKind(param.ImageType)
		if o.layout, err = image.DecodeDescription(arg.Value, o.kind, view.Size); err != nil {
			return nil, err
		}
	}
	index := slices.IndexFunc(t.objects, func(known *object) bool {
		return known.block == o.block && known.Range == o.Range && known.kind == o.kind && known.layout == o.layout
	})
	if index < 0 {
		index, t.objects = len(t.objects), append(t.objects, o)
	}
	if b.object = t.objects[index]; b.object.access != b.access {
		b.object.access = foreign.ReadWrite
	}
	return b, nil
}

// aliases visits the pairs of parameters that share bytes, of which the second may be written.
func (t *trial) aliases(yield func(a, b *binding) bool) {
	inBlock := func(b *binding) memory.Range {
		return memory.Range{Start: b.object.Start + b.Start, End: b.object.Start + b.End}
	}
	for _, a := range t.bindings {
		for _, b := range t.bindings {
			if a != b && b.written && a.object.block == b.object.block && inBlock(a).Overlaps(inBlock(b)) && !yield(a, b) {
				return
			}
		}
	}
}

func (t *trial) bindingOf(param *ir.Param) *binding {
	if i := slices.IndexFunc(t.bindings, func(b *binding) bool { return b.Index == param.Index }); i >= 0 {
		return t.bindings[i]
	}
	return nil
}
