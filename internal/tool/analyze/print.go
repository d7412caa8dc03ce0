package analyze

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/text"
)

var caveats = map[string]string{
	device.R600: "This is LLVM's machine code, not that of AMD's own compiler. " +
		"It has no doubles: a constant such as 0.5 is a float.",
	device.AMDGCN: "This is LLVM's machine code, with libclc's built-in functions and Mesa's layout of arguments.",
	device.NVPTX: "This is PTX, not machine code: NVIDIA's driver compiles it further, " +
		"and only then allots registers.",
}

// A listing writes the output of an analysis.
type listing struct {
	*analysis
	out *bufio.Writer
}

func (l *listing) line(format string, args ...any) {
	_, _ = fmt.Fprintln(l.out, text.Escape(fmt.Sprintf(format, args...))) // Flush returns any error
}

// print writes the figures of all kernels first, as the code is long.
func (a *analysis) print(out io.Writer, kernels []compiledKernel) error {
	l := listing{a, bufio.NewWriter(out)}
	l.line("%s on the %s (%s)", a.title, a.Device.Name, a.Device.Compiler.Processor)
	l.line("%s", caveats[a.Device.Compiler.Target])
	if a.launched != nil {
		l.line("Build options: %s", cmp.Or(openclc.PortableOptions(a.input.Options), "none"))
		if call := a.launched.Call; call != nil { // the host's files are where the source is likeliest to be
			a.Reporter.Locate(&finding.Finding{HostStack: slices.Clone(call.Stack())}, a.input.Source)
		}
	}
	var shown []*function
	for _, k := range kernels {
		l.figures(k.Kernel, k.functions, k.missing)
		for _, f := range k.functions {
			if !slices.ContainsFunc(shown, func(other *function) bool { return other.name == f.name }) {
				shown = append(shown, f)
			}
		}
	}
	for _, f := range shown {
		l.code(f)
	}
	return l.out.Flush()
}

func (l *listing) figure(name, format string, args ...any) {
	l.line("  %-16s%s", name, fmt.Sprintf(format, args...))
}

// figures writes what a kernel needs of the device. Functions has the kernel's own, followed by those that it calls.
func (l *listing) figures(k *kernel.Kernel, functions []*function, missing []string) {
	f := functions[0]
	target := l.Device.Compiler.Target
	l.line("")
	l.line("kernel %s", k.Name)
	registers := f.vectorRegisters
	switch target {
	case device.R600:
		registers *= 4
		l.figure("registers", "%d of 128 bits", f.vectorRegisters)
	case device.AMDGCN:
		l.figure("registers", "%d vector, %d scalar", f.vectorRegisters, f.scalarRegisters)
	default:
		l.figure("registers", "unknown")
	}
	local := l.localMemory(k, f)
	switch target {
	case device.AMDGCN:
		l.figure("private memory", "%d bytes a work-item, including any spills", f.privateBytes)
	case device.NVPTX:
		l.figure("private memory", "%d bytes a work-item, before any spills", f.privateBytes)
	}
	l.size(functions)
	l.occupancy(engine.Volume(l.group(k)), int(registers), local)
	if target == device.AMDGCN {
		l.figure("", "LLVM's own bound is %d wavefronts a SIMD, which also heeds the scalar registers", f.wavefronts)
	}
	for _, name := range missing {
		l.figure("warning", "libclc lacks %s, which stays a call: these figures are not those of real code",
			demangle.Filter(name, demangle.NoParams))
	}
}

func (l *listing) localMemory(k *kernel.Kernel, f *function) (bytes uint64) {
	switch {
	case firstLocalParam(k) < 0:
		l.figure("local memory", "%d bytes a group", f.localBytes)
		return f.localBytes
	case l.localBytes() == 0:
		l.figure("local memory", "%d bytes a group, without its __local arguments; --local-bytes gives their size",
			f.localBytes)
	default:
		l.figure("local memory", "%d bytes a group, of which %d in __local arguments",
			f.localBytes+l.localBytes(), l.localBytes())
	}
	return f.localBytes + l.localBytes()
}

func (l *listing) size(functions []*function) {
	var instructions int
	var bytes uint64
	for _, f := range functions {
		instructions += f.instructions()
		bytes += f.codeBytes
	}
	if bytes == 0 {
		l.figure("code", "%d instructions", instructions)
	} else {
		l.figure("code", "%d instructions in %d bytes", instructions, bytes)
	}
}

func (l *listing) occupancy(groupSize uint64, registers int, localBytes uint64) {
	hardware := &l.Device.Hardware
	with := func(registers int) device.Occupancy {
		return hardware.Occupancy(l.Device.WavefrontSize, groupSize, registers, localBytes)
	}
	o := with(registers)
	if o.Groups == 0 {
		l.figure("occupancy", "none: a group of %d does not fit on a unit, for lack of %s", groupSize, o.Limiter)
		return
	}
	figures := fmt.Sprintf("%.0f%%: %d of a unit's %d wavefronts, in groups of %d, limited by %s",
		100*o.Fraction(), o.Wavefronts, o.MaxWavefronts, groupSize, o.Limiter)
	if l.Device.Compiler.Target != device.NVPTX {
		l.figure("occupancy", "%s", figures)
		return
	}
	// PTX does not say how many registers the kernel will get, so find the most that still allow this occupancy.
	for registers < hardware.ItemRegisters && with(registers+1).Groups == o.Groups {
		registers++
	}
	l.figure("occupancy", "at most %s", figures)
	l.figure("", "that holds if a work-item gets by with %d registers", registers)
}

func (l *listing) code(f *function) {
	l.line("")
	l.line("%s:", demangle.Filter(f.name))
	var last place
	for _, s := range f.statements {
		if s.from.line > 0 && s.from != last {
			last = s.from
			at := finding.Frame{File: last.file, Line: last.line}
			if filepath.Base(at.File) == finding.ProgramFile { // the back end puts a directory before the name
				at.File = finding.ProgramFile
			}
			l.Reporter.LocateFrame(&at, l.input.Source)
			l.line("; %s:%d: %s", l.Reporter.Path(at.File), at.Line, strings.TrimSpace(at.Source))
		}
		if s.kind == label {
			l.line("  %s", s.text)
		} else {
			l.line("    %s", s.text)
		}
	}
}
