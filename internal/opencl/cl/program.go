package cl

import (
	"bytes"
	"errors"

	"clinic/internal/check/mistyped"
	"clinic/internal/compiler/frontend/spirv"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// BuildStatus is cl_build_status.
type BuildStatus int32

// The states of a program.
const (
	BuildSuccess    BuildStatus = 0
	BuildNone       BuildStatus = -1
	BuildError      BuildStatus = -2
	BuildInProgress BuildStatus = -3
)

// A Program is an OpenCL program.
type Program struct {
	Header
	Context *Context
	Source  string // if it was made from OpenCL C
	IL      []byte // if it was made from SPIR-V

	// These describe the last build.
	Status  BuildStatus
	Options string
	Log     string

	origin     origin
	module     *spirv.Module
	binary     *binary // nil until built, unless it was made from one
	executable *executable
	kernels    int // counts its kernel objects that are not retired
}

// An origin is what a program was made from.
type origin uint8

const (
	fromSource origin = iota
	fromBinary
	fromIL
	fromLinker
)

// An executable is the outcome of one build. If the program is built again, launches that are pending keep the old one.
type executable struct {
	*kernel.Program
	from  *job.Program
	users int // counts the program, and its kernel objects that are not yet destroyed
	// traced says how much of its tracingAllowance each kernel has used.
	traced map[*kernel.Kernel]uint64
	brief  map[*kernel.Kernel]bool // see isBrief
	types  mistyped.Judge
}

func (p *Platform) dropExecutable(x *executable) {
	x.users--
	if x.users == 0 && !p.exiting { // at exit, LLVM's own destructors may have run
		x.Release()
	}
}

var programKind = &Kind{"program", "cl_program", "program", "clReleaseProgram", InvalidProgram}

// Kind implements Object.
func (*Program) Kind() *Kind { return programKind }

func (p *Program) retire() { dropHold(p.Context) }

func (p *Program) destroy() {
	p.unload()
	// The object itself is kept for a while, to report uses after its release. Its large parts are not.
	p.Source = ""
	p.Log = ""
	p.IL = nil
	p.binary = nil
	p.module = nil
	endUse(p.Context)
}

func (p *Program) unload() {
	if p.executable != nil {
		p.platform.dropExecutable(p.executable)
		p.executable = nil
	}
}

// NewProgram creates a program from OpenCL C.
func (c *Context) NewProgram(at finding.HostCall, source string) *Program {
	p := c.newProgram(at, fromSource)
	p.Source = source
	return p
}

func (c *Context) newProgram(at finding.HostCall, from origin) *Program {
	p := &Program{Context: c, Status: BuildNone, origin: from}
	keepParent(c)
	c.platform.publish(p, at)
	return p
}

// NewProgramFromBinary creates a program from what Program.Binary once returned.
func (c *Context) NewProgramFromBinary(at finding.HostCall, data []byte) (*Program, error) {
	b, err := decodeBinary(data)
	if err != nil {
		// Programs that cache binaries find out in this way that they must build from source.
		refusal := InvalidBinary.Because("%v", err).Hinting("build the program from its source")
		refusal.finding.Severity = finding.Warning
		return nil, refusal
	}
	p := c.newProgram(at, fromBinary)
	p.binary = b
	return p, nil
}

// NewProgramFromIL creates a program from SPIR-V.
func (c *Context) NewProgramFromIL(at finding.HostCall, il []byte) (*Program, error) {
	if _, _, err := spirv.Translator(); err != nil {
		return nil, InvalidOperation.NotOffered("SPIR-V").Hinting("%v; 'clinic doctor' says how to get it", err)
	}
	module, err := spirv.Parse(il)
	if err != nil {
		return nil, InvalidValue.Because("%v", err)
	}
	p := c.newProgram(at, fromIL)
	p.module = module
	p.IL = bytes.Clone(il)
	return p, nil
}

// Specialise sets a specialisation constant for later builds.
func (p *Program) Specialise(id uint32, size uint64, value Address) error {
	switch {
	case p.origin != fromIL:
		return InvalidProgram.Because("the program was not made from SPIR-V").withRelated(creation(p))
	case p.Status == BuildInProgress:
		return errStillBuilding
	case value == 0:
		return InvalidValue.Because("spec_value is NULL")
	}
	switch err := p.module.Specialise(id, value.Bytes(size)); {
	case errors.Is(err, spirv.ErrUnknownConstant):
		return InvalidSpecID.Because("%v", err)
	case err != nil:
		return InvalidValue.Because("%v", err)
	}
	return nil
}

// BinaryType returns the type of what Binary returns.
func (p *Program) BinaryType() BinaryType {
	if p.binary == nil {
		return NoBinary
	}
	return p.binary.kind
}

// HasArgInfo reports whether the host may ask about the parameters of a built program's kernels.
func (p *Program) HasArgInfo() bool { return p.executable.from.BuiltWith("-cl-kernel-arg-info") }

// GlobalSize returns the bytes of the variables that the kernels of a built program share.
func (p *Program) GlobalSize() uint64 {
	if p.executable == nil {
		return 0
	}
	return p.executable.GlobalSize
}

// Binary returns the program in a form that later runs and releases can load.
func (p *Program) Binary() []byte {
	if p.binary == nil {
		return nil
	}
	return p.binary.encode()
}

// KernelNames returns the names of the kernels of a program that has been built.
func (p *Program) KernelNames() (names []string, built bool) {
	if p.executable == nil {
		return nil, false
	}
	for _, k := range p.executable.Kernels {
		names = append(names, k.Symbol())
	}
	return names, true
}
