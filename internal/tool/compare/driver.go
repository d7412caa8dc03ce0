package compare

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/opencl/foreign"
)

// kernelOnDriver builds the kernel, unless the driver still has it.
func (c *comparison) kernelOnDriver() (k *foreign.Kernel, err error) {
	s := c.state
	if s.built == nil || s.built.Lost() {
		if s.built, err = c.driver.Follow(s.recipe); err != nil {
			return nil, err
		}
	}
	if s.onDriver == nil || s.onDriver.Lost() {
		s.onDriver, err = s.built.Kernel(c.job.Kernel.Symbol())
	}
	return s.onDriver, err
}

// checkLimits skips a launch that exceeds the driver's limits. Not every driver refuses such a launch itself.
func (c *comparison) checkLimits(k *foreign.Kernel) error {
	facts := &c.driver.Facts
	local := c.job.Kernel.LocalSize()
	for _, arg := range c.inputs.Args {
		local += arg.LocalSize
	}
	switch size := c.inputs.Grid.GroupSize(); {
	case size > k.MaxGroupSize:
		return skipf("its groups have %d work-items, and the driver allows it %d", size, k.MaxGroupSize)
	case local > facts.LocalSize:
		return skipf("it needs %d bytes of local memory, and the driver has %d", local, facts.LocalSize)
	case facts.AddressBits != 64:
		return skipf("the driver's addresses have %d bits, and clinic's 64", facts.AddressBits)
	}
	for _, b := range c.bindings {
		if b.Space == ir.Constant && b.End-b.Start > facts.ConstantSize {
			return skipf("its __constant argument '%s' has %d bytes, and the driver allows %d",
				b.Name, b.End-b.Start, facts.ConstantSize)
		}
	}
	return nil
}

// A transfer holds one launch's objects on the driver.
type transfer struct {
	*comparison
	made    []*foreign.Object // all that must be released
	buffers map[*object]*foreign.Buffer
	images  map[*object]*foreign.Image
}

// runOnDriver leaves the driver's results in the objects, and returns what it printed.
func (c *comparison) runOnDriver(k *foreign.Kernel) ([]byte, error) {
	s := &transfer{comparison: c, buffers: map[*object]*foreign.Buffer{}, images: map[*object]*foreign.Image{}}
	defer s.release()
	args, err := s.arguments()
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused {
		return nil, skipf("the driver cannot make its arguments: %v", refusal)
	} else if err != nil {
		return nil, err
	}
	printed, err := k.Run(c.inputs.Grid, args, c.patience())
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused && isLimit(refusal) {
		return nil, skipf("it is beyond the driver's limits: %v", refusal)
	} else if err != nil {
		return nil, err
	}
	for _, o := range c.objects {
		o.actual = slices.Clone(o.of(c.inputs.Blocks[o.block].Bytes)) // for the bytes between an image's rows
		if picture := s.images[o]; picture != nil {
			err = picture.Read(o.actual)
		} else {
			err = s.buffers[o].Read(0, o.actual)
		}
		if err != nil {
			return nil, err
		}
	}
	return printed, nil
}

// patience says how long a launch may run on the driver before it counts as hung.
func (c *comparison) patience() foreign.Patience {
	limit := cmp.Or(c.env.Options.Compare.DriverTimeout, 30*time.Second+20*c.elapsed)
	return foreign.Patience{Limit: limit, Stop: c.job.Stop}
}

// isLimit reports whether the driver refused to start a launch because of its limits, as opposed to failing while it
// ran.
func isLimit(refusal *foreign.Refusal) bool {
	const (
		allocationFailure = -4  // CL_MEM_OBJECT_ALLOCATION_FAILURE
		outOfResources    = -5  // CL_OUT_OF_RESOURCES
		outOfHostMemory   = -6  // CL_OUT_OF_HOST_MEMORY
		imageFormat       = -10 // CL_IMAGE_FORMAT_NOT_SUPPORTED
		groupSize         = -54 // CL_INVALID_WORK_GROUP_SIZE
		itemSize          = -55 // CL_INVALID_WORK_ITEM_SIZE
		globalOffset      = -56 // CL_INVALID_GLOBAL_OFFSET
		globalSize        = -63 // CL_INVALID_GLOBAL_WORK_SIZE
	)
	switch refusal.Status {
	case allocationFailure, outOfHostMemory, imageFormat, groupSize, itemSize, globalOffset, globalSize:
		return true
	case outOfResources: // from a later call, it means that the kernel failed as it ran
		return strings.Contains(refusal.Message, "clEnqueueNDRangeKernel")
	}
	return false
}

// arguments creates the launch's objects on the driver, and returns the kernel's arguments.
func (s *transfer) arguments() ([]foreign.Arg, error) {
	for _, o := range s.objects {
		if err := s.create(o); err != nil {
			return nil, err
		}
	}
	args := make([]foreign.Arg, len(s.inputs.Args))
	for i, param := range s.job.Kernel.Params {
		switch arg, b := &s.inputs.Args[i], s.bindingOf(param); {
		case param.Kind == ir.SamplerParam:
			sampler, err := s.driver.NewSampler(samplerOf(arg.Value))
			if err != nil {
				return nil, err
			}
			args[i].Object = s.keep(sampler)
		case b == nil:
			args[i] = foreign.Arg{Value: arg.Value, Local: arg.LocalSize}
		case b.sub:
			sub, err := s.buffers[b.object].Sub(b.Start, b.End-b.Start, b.access)
			if err != nil {
				return nil, err
			}
			args[i].Object = s.keep(&sub.Object)
		case param.Kind == ir.ImageParam:
			args[i].Object = &s.images[b.object].Object
		default:
			args[i].Object = &s.buffers[b.object].Object
		}
	}
	return args, nil
}

func samplerOf(value []byte) image.Sampler { return image.Sampler(binary.LittleEndian.Uint64(value)) }

// create makes an object on the driver, with the contents that it had before the launch.
func (s *transfer) create(o *object) (err error) {
	contents := o.of(s.inputs.Blocks[o.block].Bytes)
	if o.kind == 0 || o.kind == image.Image1DBuffer {
		if s.buffers[o], err = s.driver.NewBuffer(uint64(len(contents)), o.access); err != nil {
			return err
		}
		s.keep(&s.buffers[o].Object)
		if err = s.buffers[o].Write(0, contents); err != nil || o.kind == 0 {
			return err
		}
		s.images[o], err = s.buffers[o].AsImage(o.layout, o.access)
	} else {
		s.images[o], err = s.driver.NewImage(o.kind, o.layout, contents, o.access)
	}
	if err == nil {
		s.keep(&s.images[o].Object)
	}
	return err
}

func (s *transfer) keep(made *foreign.Object) *foreign.Object {
	s.made = append(s.made, made)
	return made
}

func (s *transfer) release() {
	for _, made := range slices.Backward(s.made) {
		made.Release()
	}
}
