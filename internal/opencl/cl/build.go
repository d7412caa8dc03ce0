package cl

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
)

// A build is one call of clBuildProgram, clCompileProgram or clLinkProgram. It turns source into bitcode, and that into
// kernels. As that is slow, it works without the lock on a binary of its own, which the program takes over at the end.
type build struct {
	platform *Platform
	at       finding.HostCall
	binary
	program *kernel.Program // if the binary is an executable
	log     string

	// Each of the three calls has its own error codes, one for bad options and one for any other failure.
	badOptions, failure Code
}

var errStillBuilding = InvalidOperation.Because("another thread is still building the program")

func (p *Program) checkRebuild() error {
	switch {
	case p.Status == BuildInProgress:
		return errStillBuilding
	case p.kernels > 0:
		return InvalidOperation.Because("the program cannot be built again while it has %s",
			finding.Plural(p.kernels, "kernel object")).
			Hinting("release its kernels first")
	case p.origin == fromLinker:
		return InvalidOperation.Because("a program from clLinkProgram cannot be built again")
	}
	return nil
}

// perform runs the steps of a build without the lock, keeps the outcome, and then calls done, which may be nil.
func (p *Program) perform(b *build, options string, done func(), steps func() error) error {
	if done == nil {
		p.platform.noteExpensiveCall()
	}
	b.at = p.platform.Caller.At
	use(p)
	defer endUse(p)
	p.unload()
	if p.origin != fromBinary {
		p.binary = nil
	}
	p.Status = BuildInProgress
	p.Options = options
	p.Log = ""
	b.platform = p.platform
	err := p.platform.unlocked(func() error {
		defer b.reportLog()
		if err := steps(); err != nil {
			return err
		}
		if b.kind != Executable || b.program != nil {
			return nil
		}
		return b.logged(b.load())
	})
	p.Status = BuildError
	p.Log = b.log
	if err == nil {
		p.Status = BuildSuccess
		p.binary = &b.binary
	}
	if b.program != nil {
		from := &job.Program{
			Source: b.source, Options: b.options, Code: b.bitcode, SelfContained: b.selfContained, Recipe: b.recipe,
		}
		// Headers are copied now, as they may be changed or gone by the time of a finding or a capture.
		from.Source = from.WholeSource(&p.platform.Device)
		if p.platform.Built != nil {
			p.platform.Built(b.program, from)
		}
		p.executable = &executable{
			Program: b.program, from: from, users: 1,
			traced: map[*kernel.Kernel]uint64{}, brief: map[*kernel.Kernel]bool{},
		}
	}
	if done != nil {
		p.platform.callbacks.add(done)
	}
	return err
}

// reportLog shows the log to the user, and gives it the names of the user's files. Unsequenced changes are reported
// even where the host gets no log, as with -w or a binary.
func (b *build) reportLog() {
	if b.log == "" {
		b.platform.Reporter.BuildLog(b.unsequenced, b.source)
	}
	b.log = b.platform.Reporter.BuildLog(b.log, b.source)
}

// exportsPrograms reports whether a tool will build programs again elsewhere, where their headers may be missing:
// from a capture, or on another driver. Each build then keeps a recipe, which the debugger also needs for macros.
func (p *Platform) exportsPrograms() bool {
	return p.Options.Capture.Dir != "" || p.Options.Compare.Against != "" || p.Options.Debug.Channel != ""
}

// Build makes the program's kernels ready, and then calls done, which may be nil.
func (p *Program) Build(options string, done func()) error {
	if err := p.checkRebuild(); err != nil {
		return err
	}
	b := &build{
		binary:     binary{kind: Executable, options: p.platform.Options.WithBuildOptions(options)},
		badOptions: InvalidBuildOptions, failure: BuildProgramFailure,
	}
	if p.origin != fromBinary {
		return p.perform(b, options, done, p.frontEnd(b, openclc.Input{}))
	}
	b.binary = *p.binary
	b.kind = Executable
	return p.perform(b, options, done, func() error {
		if err := b.checkOptions(options); err != nil || !b.selfContained {
			return err
		}
		if err := b.load(); err == nil {
			return nil
		}
		// This release cannot load the bitcode, which another may have made. The binary's source suffices instead.
		return b.compile(openclc.Input{Source: b.source})
	})
}

// A NamedHeader is a program whose source others include.
type NamedHeader struct {
	Name    string
	Program *Program
}

// Compile makes an object for Link, and then calls done, which may be nil.
func (p *Program) Compile(options string, headers []NamedHeader, done func()) error {
	if p.origin == fromBinary {
		return InvalidOperation.Because("a program from a binary has no source to compile")
	}
	if err := p.checkRebuild(); err != nil {
		return err
	}
	input := openclc.Input{Name: nameOf(p.Source)}
	for _, h := range headers {
		if h.Program.Context != p.Context {
			return ofAnotherContext(fmt.Sprintf("the header %q", h.Name), h.Program)
		}
		if h.Program.origin != fromSource {
			return InvalidOperation.Because("the header %q is not a program made from source", h.Name).
				withRelated(creation(h.Program))
		}
		input.Headers = append(input.Headers, openclc.Header{Name: h.Name, Source: named(h.Program.Source)})
	}
	b := &build{
		binary:     binary{kind: CompiledObject, options: p.platform.Options.WithBuildOptions(options)},
		badOptions: InvalidCompilerOptions, failure: CompileProgramFailure,
	}
	return p.perform(b, options, done, p.frontEnd(b, input))
}

// frontEnd returns the step that makes bitcode of the program's source or SPIR-V.
func (p *Program) frontEnd(b *build, input openclc.Input) func() error {
	if module := p.module; module != nil {
		return func() (err error) {
			if err := b.checkOptions(b.options); err != nil {
				return err
			}
			if b.platform.exportsPrograms() {
				b.recipe = source.Whole(source.Unit{SPIRV: module.Bytes(), Options: openclc.PortableOptions(b.options)})
			}
			b.bitcode, err = module.Bitcode()
			return b.logged(err)
		}
	}
	input.Source = p.Source
	b.source = p.Source
	b.selfContained = input.Name == ""
	if !b.selfContained {
		b.source = named(p.Source)
		for _, h := range input.Headers {
			b.source += h.Source
		}
	}
	return func() error {
		err := b.compile(input)
		if err == nil && !b.selfContained && b.platform.exportsPrograms() {
			input.Options = b.options
			flat := openclc.Flatten(input.For(&b.platform.Device))
			b.recipe = source.Whole(openclc.Portable(flat, b.options))
			b.recipe.Units[0].Name = input.Name
		}
		return err
	}
}

// namePrefix starts the names that nameOf returns.
const namePrefix = "<text-"

// nameOf returns the file name that positions have in a unit or an embedded header. The name depends only on the text,
// so it tells texts apart once they are linked, even if they come from binaries of different processes.
func nameOf(text string) string {
	return fmt.Sprintf("%s%08x>", namePrefix, crc32.ChecksumIEEE([]byte(text)))
}

// named puts a #line directive with its name before a text, so that a finding can pick the text from among several.
func named(text string) string {
	return fmt.Sprintf("#line 1 %q\n%s\n", nameOf(text), strings.TrimPrefix(text, "\ufeff"))
}

// isNamed reports whether a text starts as the results of named do.
func isNamed(text string) bool { return strings.HasPrefix(text, `#line 1 "`+namePrefix) }

func (b *build) compile(input openclc.Input) error {
	input.Options = b.options
	output, breach, err := limit.Compile(&b.platform.Device, input)
	b.bitcode = output.Bitcode
	b.log = output.Log
	b.unsequenced = output.Unsequenced
	b.warnOfDecimalCommas(input, err)
	code := b.failure
	if errors.Is(err, openclc.ErrOptions) {
		code = b.badOptions
	} else if !errors.Is(err, openclc.ErrSource) {
		return err
	}
	if breach != nil {
		return code.forBreach(breach)
	}
	return code.Answer(err.Error())
}

// warnOfDecimalCommas looks at the options of a compilation that has ended with an error, which may be nil.
func (b *build) warnOfDecimalCommas(input openclc.Input, err error) {
	p := b.platform
	if !p.Options.Checks.Has(options.API) || err != nil && !errors.Is(err, openclc.ErrSource) {
		return
	}
	effect := "so the kernel takes it for two numbers and the comma operator"
	if err != nil {
		effect = "and the program would build with a point in its place"
	}
	for _, definition := range openclc.DecimalCommas(input.For(&p.Device), err == nil) {
		p.report(warning(fmt.Sprintf("the option -D%s has a comma in a number, %s", definition, effect),
			`format numbers for a kernel in the "C" locale, and not in the user's`), b.at)
	}
}

func (b *build) checkOptions(options string) error {
	if err := openclc.CheckOptions(openclc.Input{Options: options}.For(&b.platform.Device)); err != nil {
		b.log += fmt.Sprintln(err)
		return b.badOptions.Answer(err.Error())
	}
	return nil
}

// logged puts the error of a step, if there is one, in the log, and returns the refusal that the host gets for it.
func (b *build) logged(err error) error {
	if err == nil {
		return nil
	}
	b.log += fmt.Sprintln(err)
	return b.failure.Answer(err.Error())
}

func (b *build) load() (err error) {
	b.program, err = kernel.Load(b.bitcode, job.Settings(&b.platform.Options, &b.platform.Device))
	return err
}
