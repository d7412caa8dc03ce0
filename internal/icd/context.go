package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

func createContext(c *call, a *struct {
	properties cl.Address
	deviceList
	notification
}) error {
	if err := a.check(c, true); err != nil {
		return err
	}
	return c.newContext(a.properties, a.notification)
}

func createContextFromType(c *call, a *struct {
	properties cl.Address
	deviceType uint64
	notification
}) error {
	if err := matchDevice(a.deviceType); err != nil {
		return err
	}
	return c.newContext(a.properties, a.notification)
}

// newContext creates a context. The host's callback for errors is checked but never called, as errors become findings.
func (c *call) newContext(at cl.Address, onError notification) error {
	list, err := properties(at, cl.InvalidProperty, func(key, value uint64) error {
		switch {
		case key == C.CL_CONTEXT_PLATFORM && handle(value) != c.handles.platform():
			return cl.InvalidPlatform.Because("CL_CONTEXT_PLATFORM is not one that clGetPlatformIDs returned")
		case key == C.CL_CONTEXT_PLATFORM, key == C.CL_CONTEXT_INTEROP_USER_SYNC:
			return nil
		case key == C.CL_GL_CONTEXT_KHR, key == C.CL_GLX_DISPLAY_KHR, key == C.CL_EGL_DISPLAY_KHR:
			return cl.InvalidProperty.NotOffered(graphicsSharing)
		}
		return unknownProperty(cl.InvalidProperty, key)
	})
	if err != nil {
		return err
	}
	if err := onError.validate(); err != nil {
		return err
	}
	return c.give(c.NewContext(c.at, list), nil)
}

func contextInfo(c *call, context *cl.Context, name uint64) any {
	switch name {
	case C.CL_CONTEXT_REFERENCE_COUNT:
		return context.References
	case C.CL_CONTEXT_NUM_DEVICES:
		return uint32(1)
	case C.CL_CONTEXT_DEVICES:
		return c.handles.device()
	case C.CL_CONTEXT_PROPERTIES:
		return context.Properties
	}
	return nil
}
