package cl

import (
	"clinic/internal/compiler/image"
	"clinic/internal/core/finding"
)

// SamplerModes say how a kernel reads an image.
type SamplerModes struct {
	Normalised         bool
	Addressing, Filter uint32 // cl_addressing_mode, cl_filter_mode
}

// A Sampler is an OpenCL sampler.
type Sampler struct {
	Header
	SamplerModes
	Context *Context
	// Properties is the list that the host gave, with its terminator.
	Properties []uint64

	encoded []byte // for kernels
}

var samplerKind = &Kind{"sampler", "cl_sampler", "sampler", "clReleaseSampler", InvalidSampler}

// Kind implements Object.
func (*Sampler) Kind() *Kind { return samplerKind }

func (s *Sampler) retire()  { dropHold(s.Context) }
func (s *Sampler) destroy() { endUse(s.Context) }

// NewSampler creates a sampler.
func (c *Context) NewSampler(at finding.HostCall, modes SamplerModes, properties []uint64) (*Sampler, error) {
	if err := c.requireImages(); err != nil {
		return nil, err
	}
	bits, valid := image.NewSampler(modes.Normalised, modes.Addressing, modes.Filter)
	if !valid {
		return nil, InvalidValue.Because("%#x is not a cl_addressing_mode, or %#x is not a cl_filter_mode",
			modes.Addressing, modes.Filter)
	}
	s := &Sampler{SamplerModes: modes, Context: c, Properties: properties, encoded: bits.Encode()}
	keepParent(c)
	c.platform.publish(s, at)
	return s, nil
}
