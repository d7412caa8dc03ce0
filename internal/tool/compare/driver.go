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
func (t *trial) kernelOnDriver() (k *foreign.Kernel, err error) {
	s := t.subject
	if s.built == nil || s.built.Lost() {
		if s.built, err = t.driver.Follow(s.recipe); err != nil {
			return nil, err
		}
	}
	if s.onDriver == nil || s.onDriver.Lost() {
		s.onDriver, err = s.built.Kernel(s.name)
	}
	return s.onDriver, err
}

// fits refuses a launch that asks more of the driver than it offers. Not every driver does so itself.
func (t *trial) fits(k *foreign.Kernel) error {
	facts, local := &t.driver.Facts, t.job.Kernel.LocalSize
	for _, arg := range t.inputs.Args {
		local += arg.LocalSize
	}
	switch size := t.inputs.Grid.GroupSize(); {
	case size > k.MaxGroupSize:
		return skipf("its groups have %d work-items, and the driver allows it %d", size, k.MaxGroupSize)
	case local > facts.LocalSize:
		return skipf("it needs %d bytes of local memory, and the driver has %d", local, facts.LocalSize)
	case facts.AddressBits != 64:
		return skipf("the driver's addresses have %d bits, and clinic's 64", facts.AddressBits)
	}
	for _, b := range t.bindings {
		if b.Space == ir.Constant && b.End-b.Start > facts.ConstantSize {
			return skipf("its __constant argument '%s' has %d bytes, and the driver allows %d", b.Name, b.End-b.Start, facts.ConstantSize)
		}
	}
	return nil
}

// A transfer holds one launch's objects on the driver.
type transfer struct {
	*trial
	made    []*foreign.Object
	buffers map[*object]*foreign.Buffer
	images  map[*object]*foreign.Image
}

// runOnDriver leaves the driver's results in the objects, and returns what it printed.
func (t *trial) runOnDriver(k *foreign.Kernel) ([]byte, error) {
	s := &transfer{trial: t, buffers: map[*object]*foreign.Buffer{}, images: map[*object]*foreign.Image{}}
	defer s.release()
	args, err := s.arguments()
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused {
		return nil, skipf("the driver cannot make its arguments: %v", refusal)
	} else if err != nil {
		return nil, err
	}
	printed, err := k.Run(t.inputs.Grid, args, t.patience())
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused && isLimit(refusal) {
		return nil, skipf("it is beyond the driver's limits: %v", refusal)
	} else if err != nil {
		return nil, err
	}
	for _, o := range t.objects {
		o.actual = slices.Clone(o.of(t.inputs.Blocks[o.block].Bytes)) // for the bytes between an image's rows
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

func (t *trial) patience() foreign.Patience {
	return foreign.Patience{Limit: cmp.Or(t.env.Options.Compare.DriverTimeout, 30*time.Second+20*t.elapsed), Stop: t.job.Stop}
}

// isLimit tells a launch that the driver would not start from one that failed on the device.
func isLimit(refusal *foreign.Refusal) bool {
	const allocationFailure, outOfResources, outOfHostMemory, imageFormat, groupSize, itemSize, globalOffset, globalSize = -4, -5, -6, -10, -54, -55, -56, -63
	return slices.Contains([]int32{allocationFailure, outOfHostMemory, imageFormat, groupSize, itemSize, globalOffset, globalSize}, refusal.Status) ||
		refusal.Status == outOfResources && strings.Contains(refusal.Message, "clEnqueueNDRangeKernel")
}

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
