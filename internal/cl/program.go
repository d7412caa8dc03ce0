package cl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/finding"
	"clinic/internal/frontend/openclc"
	"clinic/internal/kernel"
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

// A Program is an OpenCL program, made from source or from a binary.
type Program struct {
	Header
	Context *Context
	Source  string // empty if it was made from a binary

	// These describe the last build.
	Status  BuildStatus
	Options string
	Log     string

	fromBinary bool
	binary     *binary // nil until built, unless it was made from one
	executable *executable
	kernels    int // that the host holds
}

// An executable is the outcome of one build. It outlives the next if launches of its kernels are pending.
type executable struct {
	*kernel.Program
	source string
	users  int // the program, and kernels that are not yet destroyed
}

func (p *Platform) dropExecutable(x *executable) {
	// At exit LLVM's own destructors may have run.
	if x.users--; x.users == 0 && !p.exiting {
		x.Release()
	}
}

var programKind = &Kind{"program", "cl_program", "program", "clReleaseProgram", InvalidProgram}

// Kind implements Object.
func (*Program) Kind() *Kind { return programKind }

func (p *Program) retire() { letGo(p.Context) }

func (p *Program) destroy() {
	p.unload()
	p.Source, p.Log, p.binary = "", "", nil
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
	p := &Program{Context: c, Source: source, Status: BuildNone}
	adopt(c)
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
	p := c.NewProgram(at, "")
	p.fromBinary, p.binary = true, b
	return p, nil
}

// HasBinary reports whether Binary returns anything.
func (p *Program) HasBinary() bool { return p.binary != nil }

// HasArgInfo reports whether the host may ask about the parameters of a built program's kernels.
func (p *Program) HasArgInfo() bool {
	return slices.Contains(strings.Fields(p.binary.options), "-cl-kernel-arg-info")
}

// Binary returns the program in a form that later runs and releases can load.
func (p *Program) Binary() []byte {
	if p.binary == nil {
		return nil
	}
	return p.binary.encode()
}

// Build makes the program's kernels ready, and then calls done, which may be nil.
func (p *Program) Build(options string, done func()) error {
	switch {
	case p.Status == BuildInProgress:
		return InvalidOperation.Because("another thread is still building the program")
	case p.kernels > 0:
		return InvalidOperation.Because("the program cannot be built again while it has %s", count(p.kernels, "kernel object")).
			Hinting("release its kernels first")
	}
	use(p)
	defer endUse(p)
	p.unload()
	b := build{platform: p.platform, binary: binary{source: p.Source, options: options}}
	if p.fromBinary {
		b.binary = *p.binary
	} else {
		p.binary = nil
	}
	p.Status, p.Options, p.Log = BuildInProgress, options, ""
	err := p.platform.unlocked(b.run)
	p.Status, p.Log = BuildError, b.log
	if err == nil {
		p.Status, p.binary = BuildSuccess, &b.binary
		p.executable = &executable{Program: b.program, source: b.source, users: 1}
	}
	if done != nil {
		p.platform.callbacks.add(done)
	}
	return err
}

// A build is the slow part of Program.Build.
type build struct {
	platform *Platform
	binary
	program *kernel.Program
	log     string
}

func (b *build) run() error {
	// Bitcode that this release cannot load is made anew from the binary's source.
	if b.bitcode != nil && b.load() == nil {
		return nil
	}
	defer func() { b.log = b.platform.Reporter.BuildLog(b.log, b.source) }()
	device := &b.platform.Device
	output, err := openclc.Compile(openclc.Input{
		Source: b.source, Options: b.options, DeviceVersion: 300, Extensions: slices.Concat(device.Extensions, device.Features),
	})
	b.bitcode, b.log = output.Bitcode, output.Log
	switch {
	case errors.Is(err, openclc.ErrOptions):
		return InvalidBuildOptions.Answer(err.Error())
	case errors.Is(err, openclc.ErrSource):
		return BuildProgramFailure.Answer(err.Error())
	case err != nil:
		return err
	}
	if err := b.load(); err != nil {
		b.log += fmt.Sprintln(err)
		return BuildProgramFailure.Answer(err.Error())
	}
	return nil
}

func (b *build) load() (err error) {
	o := &b.platform.Options
	b.program, err = kernel.Load(b.bitcode, kernel.Settings{
		Checks: o.Checks, Engine: o.Engine, Threads: o.Threads, WavefrontSize: b.platform.Device.WavefrontSize,
	})
	return err
}

// KernelNames returns the names of the kernels of a program that has been built.
func (p *Program) KernelNames() (names []string, built bool) {
	if p.executable == nil {
		return nil, false
	}
	for _, k := range p.executable.Kernels {
		names = append(names, k.Name)
	}
	return names, true
}
