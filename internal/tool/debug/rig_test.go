package debug_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/report"
	"clinic/internal/tool/debug"
	"clinic/internal/tool/debug/api"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// A rig is a front end for the launches of a source that package kerneltest describes. When the test ends, they run
// to their ends, and must have the results, output and findings that the source states.
type rig struct {
	*debug.Service
	t     *testing.T
	lines []string
	stop  api.Stop

	findings []finding.Finding // which may be read once the service is closed
}

func start(t *testing.T, source string, config api.Config) *rig {
	t.Helper()
	return startWith(t, source, config, options.Default())
}

func startWith(t *testing.T, source string, config api.Config, o options.Options) *rig {
	t.Helper()
	return startPlaying(t, source, config, o, func(run kerneltest.Runner) func() { return kerneltest.Debugged(t, source, o.Engine, run) })
}

func startPlaying(t *testing.T, source string, config api.Config, o options.Options, prepare func(kerneltest.Runner) (play func())) *rig {
	t.Helper()
	if o.SourceDirs == nil {
		o.SourceDirs = []string{filepath.Dir(save(t, "kernel.cl", source))}
	}
	reporter, err := report.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Service: debug.NewService(&job.Environment{Options: o, Device: device.Default(), Reporter: reporter}), t: t, lines: strings.Split(source, "\n")}
	program := &job.Program{Source: source}
	play := prepare(func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
		result, err := r.Run(&job.Job{Launch: launch, Kernel: k, Program: program}, nil)
		r.findings = append(r.findings, result.Findings...)
		return result, err
	})
	r.configure(config)
	go func() {
		defer r.Close()
		play()
	}()
	t.Cleanup(func() {
		for r.configure(api.Config{}); r.stop.Reason != api.Closed; {
			r.resume(api.Continue)
		}
	})
	return r
}

func save(t *testing.T, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func must[Result any](r *rig, call func() (Result, error)) Result {
	r.t.Helper()
	result, err := call()
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func (r *rig) configure(config api.Config) {
	r.t.Helper()
	must(r, func() ([]api.Status, error) { return r.Configure(config) })
}

func (r *rig) resume(motion api.Motion) {
	r.t.Helper()
	r.stop = must(r, func() (api.Stop, error) { return r.Resume(motion) })
}

// lineOf returns the number of the line that has a text.
func lineOf(source, text string) int {
	before, _, found := strings.Cut(source, text)
	if !found {
		panic("no line has " + text)
	}
	return strings.Count(before, "\n") + 1
}

func breakAt(source, text string, filter api.Filter) api.Config {
	return api.Config{Breakpoints: []api.Breakpoint{{ID: 1, Line: lineOf(source, text), Filter: filter}}}
}

func only(x uint64) api.Filter { return api.Filter{Item: &api.ID{x}} }

// move goes on, and must stop for a reason, in a work-item, on a line that has a text.
func (r *rig) move(motion api.Motion, reason api.Reason, item uint64, text string) {
	r.t.Helper()
	r.resume(motion)
	r.expectStop(reason, item, text)
}

func (r *rig) focus(item uint64, text string) {
	r.t.Helper()
	r.stop = must(r, func() (api.Stop, error) { return r.Focus(api.ID{item}) })
	r.expectStop(api.Focused, item, text)
}

func (r *rig) expectStop(reason api.Reason, item uint64, text string) {
	r.t.Helper()
	line := ""
	if at := r.stop.Item.At.Line; at > 0 {
		line = r.lines[at-1]
	}
	if r.stop.Reason != reason || r.stop.Item.Global[0] != item || !strings.Contains(line, text) {
		r.t.Fatalf("stopped for %q in work-item %v at %q %v; want %q in %d at %q", r.stop.Reason, r.stop.Item.Global, line, r.stop.Notes, reason, item, text)
	}
}

func (r *rig) end() {
	r.t.Helper()
	r.move(api.Continue, api.Closed, 0, "")
}

func (r *rig) expression(text string) api.Expression {
	return api.Expression{Frame: api.FrameID{Item: r.stop.Item.Global}, Text: text}
}

// expect takes expressions, each followed by its value or by "error: " and a part of the message.
func (r *rig) expect(pairs ...string) {
	r.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		v, err := r.Evaluate(r.expression(pair[0]))
		if problem, fails := strings.CutPrefix(pair[1], "error: "); fails && (err == nil || !strings.Contains(err.Error(), problem)) || !fails && v.Value != pair[1] {
			r.t.Errorf("%s is %q (%v), want %q", pair[0], v.Value, err, pair[1])
		}
	}
}

func (r *rig) watch(text string) api.Config {
	r.t.Helper()
	region := must(r, func() (api.Region, error) { return r.Locate(r.expression(text)) })
	return api.Config{Watchpoints: []api.Watchpoint{{ID: 9, Region: &region, Writes: true}}}
}

func (r *rig) equal(got any, want string) {
	r.t.Helper()
	if text := fmt.Sprint(got); text != want {
		r.t.Errorf("got  %s\nwant %s", text, want)
	}
}

func listed(variables []api.Variable) string {
	var entries []string
	for _, v := range variables {
		entries = append(entries, fmt.Sprintf("%s %s = %s", v.Type, v.Name, v.Value))
	}
	return strings.Join(entries, "; ")
}

func (r *rig) scope(depth int, name string) []api.Variable {
	r.t.Helper()
	for _, scope := range must(r, func() ([]api.Scope, error) { return r.Scopes(api.FrameID{Item: r.stop.Item.Global, Depth: depth}) }) {
		if scope.Name == name {
			return scope.Variables
		}
	}
	return nil
}

func (r *rig) children(text string, start, count int) []api.Variable {
	r.t.Helper()
	v := must(r, func() (api.Variable, error) { return r.Evaluate(r.expression(text)) })
	return must(r, func() ([]api.Variable, error) {
		return r.Children(api.ChildrenRequest{Ref: v.Ref, Start: start, Count: count})
	})
}
