package kerneltest

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/device"
	"clinic/internal/finding"
	"clinic/internal/frontend/openclc"
	"clinic/internal/kernel"
	"clinic/internal/llvm"
	"clinic/internal/options"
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

type program struct {
	*script
	bitcode []byte
	target  llvm.Target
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
	return &program{script: s, bitcode: Compile(t, source, s.build)}
}

// Compile returns the bitcode of a source, for the default device.
func Compile(t *testing.T, source, buildOptions string) []byte {
	t.Helper()
	gpu := device.Default()
	output, err := openclc.Compile(openclc.Input{Source: source, Options: buildOptions, Extensions: slices.Concat(gpu.Extensions, gpu.Features)})
	if err != nil {
		t.Fatalf("%v\n%s", err, output.Log)
	}
	return output.Bitcode
}

func (p *program) compareEngines(t *testing.T, checks options.Checks, matchWants bool) (reference []outcome) {
	t.Helper()
	for _, engine := range []options.Engine{options.Interp, options.JIT} {
		t.Run(string(engine), func(t *testing.T) {
			outcomes := p.run(t, kernel.Settings{
				Checks: checks, Engine: engine, Threads: 2, WavefrontSize: device.Default().WavefrontSize, Target: p.target,
			})
			if reference != nil {
				p.compare(t, reference, outcomes)
				return
			}
			reference = outcomes
			if matchWants {
				for _, problem := range mismatches(p.wants, allFindings(outcomes)) {
					t.Error(problem)
				}
			}
		})
	}
	return reference
}

func (p *program) compare(t *testing.T, reference, outcomes []outcome) {
	t.Helper()
	for i, l := range p.launches {
		if difference := cmp.Diff(reference[i], outcomes[i]); difference != "" {
			t.Errorf("line %d: %s: -interpreter +JIT:\n%s", l.line, l.kernel, difference)
		}
	}
}

func (p *program) run(t *testing.T, settings kernel.Settings) []outcome {
	t.Helper()
	loaded, err := kernel.Load(p.bitcode, settings)
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Release()
	outcomes := make([]outcome, len(p.launches))
	for i, l := range p.launches {
		if outcomes[i], err = l.run(loaded); err != nil {
			t.Errorf("line %d: %s: %v", l.line, l.kernel, err)
		}
	}
	return outcomes
}

func (l *launch) run(program *kernel.Program) (o outcome, err error) {
	i := slices.IndexFunc(program.Kernels, func(k *kernel.Kernel) bool { return k.Name == l.kernel })
	if i < 0 {
		return o, errors.New("there is no such kernel")
	}
	bound, err := l.bind(program.Kernels[i].Params)
	if err != nil {
		return o, err
	}
	defer l.free()
	if o.Result, err = program.Kernels[i].Run(bound); err != nil {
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
		if a.store != nil {
			a.store.allocation.Free()
		}
	}
}

func (e expectation) check() error {
	const shown = 8
	got, want := e.buffer.format(e.buffer.bytes()[e.start:][:len(e.bytes)]), e.buffer.format(e.bytes)
	for i := range want {
		if end := min(i+shown, len(want)); got[i] != want[i] {
			return fmt.Errorf("line %d: %s[%d:] is %v, want %v", e.line, e.buffer.name, e.start/e.buffer.Size()+uint64(i), got[i:end], want[i:end])
		}
	}
	return nil
}
