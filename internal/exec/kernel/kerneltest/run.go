package kerneltest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
)

// Check runs the launches of a source on each engine. The results and findings must be those that
// it states, and the same on both. A source that wants no finding must also work without checks.
func Check(t *testing.T, source string) {
	t.Helper()
	p := build(t, source)
	p.compareEngines(t, p.options.Checks, true)
	if len(p.wants) == 0 {
		t.Run("unchecked", func(t *testing.T) { p.compareEngines(t, 0, true) })
	}
}

// Compare is like Check for a source that does not state its findings. It returns the interpreter's.
// The JIT generates code for the target, or for the host if that is zero.
func Compare(t *testing.T, source string, target llvm.Target) []finding.Finding {
	t.Helper()
	p := build(t, source)
	p.target = target
	return allFindings(p.compareEngines(t, p.options.Checks, false))
}

// CompareUnlessEndless is like Compare for a source that may loop for ever. If the interpreter has not
// ended within a second, the findings include a hang and nothing is compared.
func CompareUnlessEndless(t *testing.T, source string, target llvm.Target) []finding.Finding {
	t.Helper()
	p := build(t, source)
	p.target = target
	p.mayBeEndless = true
	return allFindings(p.compareEngines(t, p.options.Checks, false))
}

type program struct {
	*script
	bitcode      []byte
	wavefront    int
	target       llvm.Target
	mayBeEndless bool
	runner       Runner
}

// An outcome is all that a launch leaves.
type outcome struct {
	kernel.Result
	Buffers map[string][]string
}

func allFindings(outcomes []outcome) (findings []finding.Finding) {
	for _, o := range outcomes {
		findings = append(findings, o.Findings...)
	}
	return findings
}

func build(t *testing.T, source string) *program {
	t.Helper()
	s, err := parseScript(source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.unmap)
	gpu, err := device.Load(s.options.Device)
	if err != nil {
		t.Fatal(err)
	}
	bitcode := Compile(t, source, s.build)
	return &program{script: s, wavefront: gpu.WavefrontSize, bitcode: bitcode, runner: (*kernel.Kernel).Run}
}

// Compile returns the bitcode of a source, for the default device.
func Compile(t *testing.T, source, buildOptions string) []byte {
	t.Helper()
	gpu := device.Default()
	output, err := openclc.Compile(openclc.Input{Source: source, Options: buildOptions}.For(&gpu))
	if err != nil {
		t.Fatalf("%v\n%s", err, output.Log)
	}
	return output.Bitcode
}

func (p *program) settings(engine options.Engine, checks options.Checks) kernel.Settings {
	return kernel.Settings{
		Checks: checks, Engine: engine, Threads: 2, WavefrontSize: p.wavefront, Target: p.target,
		AssumeLockstep: p.options.AssumeLockstep, Passes: pipeline.Driver{Verify: true},
	}
}

// engines has the reference first. Auto mostly interprets, but unlike the reference it relies on the proofs.
// Under -short, only the reference runs every source.
var engines = []options.Engine{options.Interp, options.Auto, options.JIT}

func (p *program) compareEngines(t *testing.T, checks options.Checks, matchWants bool) (reference []outcome) {
	t.Helper()
	for _, chosen := range engines {
		t.Run(string(chosen), func(t *testing.T) {
			if chosen != options.Interp {
				testshort.KeepOneIn(t, 12)
			}
			if p.mayBeEndless && slices.ContainsFunc(reference, func(o outcome) bool { return o.Stopped }) {
				return
			}
			outcomes := p.run(t, p.settings(chosen, checks))
			if matchWants {
				findings := allFindings(outcomes)
				for _, problem := range append(mismatches(p.wants, findings), strayRivals(p.rivals, findings)...) {
					t.Error(problem)
				}
			}
			if reference == nil {
				reference = outcomes
				return
			}
			for i, l := range p.launches {
				if difference := disagreement(reference[i], outcomes[i]); difference != "" {
					t.Errorf("line %d: %s: -interp +%s:\n%s", l.line, l.kernel, chosen, difference)
				}
			}
		})
	}
	return reference
}

// disagreement compares all that a launch leaves, unless its work-items were out of order. What it computes is then
// undefined, and the engines need only agree on the kind of disorder and on its object.
func disagreement(reference, other outcome) string {
	want, got := disorders(reference.Findings), disorders(other.Findings)
	if len(want)+len(got) > 0 {
		return cmp.Diff(want, got)
	}
	// Uninitialised indices are all zero. The race that follows is not reported, but its results differ all the same.
	if slices.ContainsFunc(reference.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Uninitialized && strings.HasPrefix(f.Message, "the address")
	}) {
		return cmp.Diff(reference.Result, other.Result)
	}
	return cmp.Diff(reference, other)
}

func disorders(findings []finding.Finding) map[string]bool {
	found := map[string]bool{}
	for _, f := range findings {
		switch {
		case f.Kind == finding.DataRace && f.Object != nil:
			found[fmt.Sprintf("%s on %s", f.Kind, f.Object.Name)] = true
		case f.Kind == finding.DataRace, f.Kind == finding.BarrierDivergence, f.Kind == finding.AsyncCopy:
			found[fmt.Sprintf("%s on line %d", f.Kind, f.Stack[0].Line)] = true
		}
	}
	return found
}

func (p *program) run(t *testing.T, settings kernel.Settings) []outcome {
	t.Helper()
	loaded, err := kernel.Load(p.bitcode, settings)
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Release()
	outcomes, patience := make([]outcome, len(p.launches)), time.Minute
	if p.mayBeEndless && settings.Engine == options.Interp {
		patience = time.Second
	}
	for i, l := range p.launches {
		defer l.free()
		if outcomes[i], err = l.run(loaded, p.runner, patience); err != nil {
			t.Errorf("line %d: %s: %v", l.line, l.kernel, err)
		}
	}
	return outcomes
}

func (l *launch) run(program *kernel.Program, runner Runner, patience time.Duration) (o outcome, err error) {
	i := slices.IndexFunc(program.Kernels, func(k *kernel.Kernel) bool { return k.Name == l.kernel })
	if i < 0 {
		return o, errors.New("there is no such kernel")
	}
	if k := program.Kernels[i]; l.grid.HasPartialGroups() && !k.NonUniform && !k.IgnoresGroups() {
		return o, errors.New("the local size does not divide the global size")
	}
	bound, err := l.bind(program.Kernels[i].Params)
	if err != nil {
		return o, err
	}
	bound.Stop = &engine.Stop{}
	defer time.AfterFunc(patience, bound.Stop.Request).Stop()
	if o.Result, err = runner(program.Kernels[i], bound); err != nil {
		return o, err
	}
	o.Buffers = map[string][]string{}
	for _, a := range l.arguments {
		if a.store != nil {
			o.Buffers[a.name] = a.format(a.bytes())
			if !a.store.guardIntact() {
				err = errors.Join(err, fmt.Errorf("the memory next to %s has changed", a.name))
			}
		}
	}
	if string(o.Output) != l.output {
		err = errors.Join(err, fmt.Errorf("printed %q, want %q", o.Output, l.output))
	}
	for _, e := range l.expected {
		err = errors.Join(err, e.check())
	}
	return o, err
}

func (l *launch) free() {
	for _, a := range l.arguments {
		if a.store != nil && a.store.allocation != nil {
			a.store.allocation.Free()
		}
	}
}

func (e expectation) check() error {
	const shown = 8
	got, want := e.buffer.format(e.buffer.bytes()[e.start:][:len(e.bytes)]), e.buffer.format(e.bytes)
	for i := range want {
		if end := min(i+shown, len(want)); got[i] != want[i] {
			return fmt.Errorf("line %d: %s[%d:] is %v, want %v",
				e.line, e.buffer.name, e.start/e.buffer.Size()+uint64(i), got[i:end], want[i:end])
		}
	}
	return nil
}
