package binding

// #include <stdlib.h>
// #include <CL/cl.h>
import "C"

import (
	"unsafe"

	"clinic/internal/core/source"
)

// A Program is one that has been built.
type Program struct{ id C.cl_program }

// Release releases the program.
func (p Program) Release() error { return check("clReleaseProgram", C.clReleaseProgram(p.id)) }

// Build builds source. The log comes with an error too.
func (d *Device) Build(text, options string) (p Program, log string, err error) {
	return d.Follow(source.Whole(source.Unit{Source: text, Options: options}))
}

// Follow builds a program from a recipe. A recipe with SPIR-V needs a device whose Facts have SPIRV set.
func (d *Device) Follow(recipe *source.Recipe) (p Program, log string, err error) {
	if !recipe.Linked {
		return d.translate(&recipe.Units[0], false)
	}
	var objects []C.cl_program
	defer func() {
		for _, object := range objects {
			C.clReleaseProgram(object)
		}
	}()
	for i := range recipe.Units {
		if p, log, err = d.translate(&recipe.Units[i], true); err != nil {
			return p, log, err
		}
		objects = append(objects, p.id)
	}
	options := C.CString(recipe.LinkOptions)
	defer C.free(unsafe.Pointer(options))
	var status C.cl_int
	p.id = C.clLinkProgram(d.context, 0, nil, options, C.cl_uint(len(objects)), &objects[0], nil, nil, &status)
	return d.outcome(p, check("clLinkProgram", status))
}

// translate builds a unit, or only compiles it.
func (d *Device) translate(unit *source.Unit, onlyCompile bool) (p Program, log string, err error) {
	text, options := C.CString(unit.Source), C.CString(unit.Options)
	defer C.free(unsafe.Pointer(text))
	defer C.free(unsafe.Pointer(options))
	var status C.cl_int
	if len(unit.SPIRV) > 0 {
		p.id = C.clCreateProgramWithIL(d.context, start(unit.SPIRV), C.size_t(len(unit.SPIRV)), &status)
		err = check("clCreateProgramWithIL", status)
	} else {
		p.id = C.clCreateProgramWithSource(d.context, 1, &text, nil, &status)
		err = check("clCreateProgramWithSource", status)
	}
	switch {
	case err != nil:
		return Program{}, "", err
	case onlyCompile:
		return d.outcome(p, check("clCompileProgram", C.clCompileProgram(p.id, 0, nil, options, 0, nil, nil, nil, nil)))
	}
	return d.outcome(p, check("clBuildProgram", C.clBuildProgram(p.id, 0, nil, options, nil, nil)))
}

// outcome adds the log to the result of a step, and releases a program that failed.
func (d *Device) outcome(p Program, err error) (Program, string, error) {
	if p.id == nil {
		return p, "", err
	}
	log := getter(func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int {
		return C.clGetProgramBuildInfo(p.id, d.id, C.CL_PROGRAM_BUILD_LOG, size, value, needed)
	}).text()
	if err != nil {
		C.clReleaseProgram(p.id)
		p = Program{}
	}
	return p, log, err
}
