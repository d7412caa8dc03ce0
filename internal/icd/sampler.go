package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

func createSampler(c *call, a *struct {
	context                        handle
	normalised, addressing, filter uint64
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	modes := cl.SamplerModes{Normalised: a.normalised != 0, Addressing: uint32(a.addressing), Filter: uint32(a.filter)}
	return c.give(context.NewSampler(c.at, modes, nil))
}

func createSamplerWithProperties(c *call, a *struct {
	context    handle
	properties cl.Address
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	modes := cl.SamplerModes{Normalised: true, Addressing: C.CL_ADDRESS_CLAMP, Filter: C.CL_FILTER_NEAREST}
	list, err := properties(a.properties, cl.InvalidValue, func(key, value uint64) error {
		switch key {
		case C.CL_SAMPLER_NORMALIZED_COORDS:
			modes.Normalised = value != 0
		case C.CL_SAMPLER_ADDRESSING_MODE:
			modes.Addressing = uint32(value)
		case C.CL_SAMPLER_FILTER_MODE:
			modes.Filter = uint32(value)
		default:
			return unknownProperty(cl.InvalidValue, key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.give(context.NewSampler(c.at, modes, list))
}

func samplerInfo(c *call, s *cl.Sampler, name uint64) any {
	return map[uint64]any{
		C.CL_SAMPLER_REFERENCE_COUNT:   s.References,
		C.CL_SAMPLER_CONTEXT:           c.handles.of(s.Context),
		C.CL_SAMPLER_NORMALIZED_COORDS: s.Normalised,
		C.CL_SAMPLER_ADDRESSING_MODE:   s.Addressing,
		C.CL_SAMPLER_FILTER_MODE:       s.Filter,
		C.CL_SAMPLER_PROPERTIES:        s.Properties,
	}[name]
}
