package icd

// #include "icd.h"
import "C"

import (
	"cmp"

	"clinic/internal/opencl/cl"
)

// buildArguments follow the first argument of the three calls that build.
type buildArguments struct {
	deviceList
	options cl.Address
}

func buildProgram(c *call, a *struct {
	program handle
	buildArguments
	notification
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err := cmp.Or(err, a.check(c, false), a.validate()); err != nil {
		return err
	}
	return p.Build(c.text("options", a.options), a.about(a.program))
}

func compileProgram(c *call, a *struct {
	program handle
	buildArguments
	count          uint64
	headers, names cl.Address
	notification
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err := cmp.Or(err, a.check(c, false), a.validate()); err != nil {
		return err
	}
	names, namesErr := list[cl.Address](c, cl.InvalidValue, "header_include_names", a.count, a.names)
	programs, err := resolveList[*cl.Program](c, "input_headers", a.count, a.headers, cl.InvalidValue,
		cl.InvalidProgram)
	if err := cmp.Or(namesErr, err); err != nil {
		return err
	}
	var headers []cl.NamedHeader
	for i, name := range names {
		if name == 0 {
			return cl.InvalidValue.Because("header_include_names[%d] is NULL", i)
		}
		headers = append(headers, cl.NamedHeader{Name: c.text("header_include_names", name), Program: programs[i]})
	}
	return p.Compile(c.text("options", a.options), headers, a.about(a.program))
}

func linkProgram(c *call, a *struct {
	context handle
	buildArguments
	count  uint64
	inputs cl.Address
	notification
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err := cmp.Or(err, a.check(c, false), a.validate()); err != nil {
		return err
	}
	inputs, err := resolveList[*cl.Program](c, "input_programs", a.count, a.inputs, cl.InvalidValue, cl.InvalidProgram)
	if err != nil {
		return err
	}
	if len(inputs) == 0 {
		return cl.InvalidValue.Because("there are no input programs")
	}
	p, err := context.Link(c.at, c.text("options", a.options), inputs, func(p *cl.Program) func() {
		return a.about(c.handles.of(p))
	})
	if p != nil {
		c.raw.result = C.uintptr_t(c.handles.of(p))
	}
	return err
}

func getProgramBuildInfo(c *call, a *struct {
	program, device handle
	query
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err := cmp.Or(err, checkDevice(c, &a.device)); err != nil {
		return err
	}
	return a.answer(c, map[uint64]any{
		C.CL_PROGRAM_BUILD_STATUS:                     p.Status,
		C.CL_PROGRAM_BUILD_OPTIONS:                    p.Options,
		C.CL_PROGRAM_BUILD_LOG:                        p.Log,
		C.CL_PROGRAM_BINARY_TYPE:                      p.BinaryType(),
		C.CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: p.GlobalSize(),
	}[a.name])
}
