package capture

import (
	"errors"
	"fmt"
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// validate checks a record's sizes and indices, so that a damaged file cannot make a replay go out of range.
func (r *record) validate() error {
	if n := len(r.GlobalSize); n < 1 || n > 3 || len(r.LocalSize) != n || len(r.GlobalOffset) != n {
		return errors.New("its offset and its sizes need the same number of dimensions, from 1 to 3")
	}
	if !countable(r.GlobalSize) || !countable(r.LocalSize) {
		return fmt.Errorf("no launch can have the global size %v and the local size %v", r.GlobalSize, r.LocalSize)
	}
	if size := r.WavefrontSize; !isWavefrontSize(size) {
		return fmt.Errorf("no device has wavefronts of %d", size)
	}
	calls := []callNumber{r.Call}
	var views []*View
	for _, arg := range r.Args {
		calls = append(calls, arg.Set)
		if arg.View != nil {
			views = append(views, arg.View)
		}
	}
	if slices.Contains(r.Found, nil) || slices.Contains(r.Calls, nil) {
		return errors.New("it has null in a list")
	}
	for _, found := range r.Found {
		views = append(views, &found.View)
	}
	for _, view := range views {
		if !r.holds(view) {
			return fmt.Errorf("it has no block %d with %d bytes at offset %d", view.Block, view.Size, view.Offset)
		}
		calls = append(calls, view.Created, view.Released)
		for _, m := range view.Mappings {
			calls = append(calls, m.Call)
		}
	}
	if last := slices.Max(calls); int(last) > len(r.Calls) {
		return fmt.Errorf("it refers to call %d, and lists %d", last, len(r.Calls))
	}
	return nil
}

func isWavefrontSize(size int) bool { return 1 <= size && size <= 64 && size&(size-1) == 0 }

// countable reports whether the product of some sizes is neither zero nor so large that arithmetic on it may overflow.
func countable(box []uint64) bool {
	volume := saturate.Product(box...)
	return volume > 0 && volume <= 1<<62
}

// holds reports whether a view lies within one of the record's blocks, or is of released memory.
func (r *record) holds(view *View) bool {
	if view.Block < 0 || view.Block >= len(r.Blocks) {
		return view.Block == Released
	}
	size := r.Blocks[view.Block].Size
	return view.Offset <= size && view.Size <= size-view.Offset
}

// suits checks that the kernel takes these arguments, and that the device allows the launch.
func (r *record) suits(program *job.Program, k *kernel.Kernel, d *device.Device) error {
	if len(r.Args) != len(k.Params) {
		return fmt.Errorf("it has %d arguments, and '%s' takes %d", len(r.Args), k.Name, len(k.Params))
	}
	local := k.LocalSize()
	for i, param := range k.Params {
		if err := r.Args[i].suits(param); err != nil {
			return fmt.Errorf("argument %d, '%s': %w", i, param.Name, err)
		}
		local += min(r.Args[i].LocalSize, d.LocalMemory+1)
	}
	if program.ForbiddenPartialGroup(k, &r.Grid) != nil {
		return fmt.Errorf("its local size %v does not divide its global size %v", r.LocalSize, r.GlobalSize)
	}
	if r.Grid.GroupSize() > d.MaxGroupSize || local > d.LocalMemory {
		return fmt.Errorf("it was made on the device %q, "+
			"and needs more than this one's %d work-items and %d bytes of local memory a group; "+
			"choose another with --device or --limit", r.Device, d.MaxGroupSize, d.LocalMemory)
	}
	return nil
}

func (a *Arg) suits(param *ir.Param) error {
	takesMemory := param.Kind == ir.BufferParam || param.Kind == ir.ImageParam
	switch {
	case a.View != nil && !takesMemory, a.View == nil && param.Kind == ir.ImageParam:
		return fmt.Errorf("it is no %s", param.TypeName)
	case param.Kind == ir.ImageParam:
		kind, _ := image.ParseKind(param.ImageType)
		_, err := image.DecodeDescription(a.Value, kind, a.View.Size)
		return err
	case (param.Kind == ir.ValueParam || param.Kind == ir.SamplerParam) && uint64(len(a.Value)) != param.Size:
		return fmt.Errorf("it has %d bytes, not %d", len(a.Value), param.Size)
	}
	return nil
}
