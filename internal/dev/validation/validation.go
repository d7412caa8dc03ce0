// Package validation measures how accurate the profiler's model of a GPU is. It compares the model's times with those
// measured on a real GPU, and its sampled counters with exact ones. The command gpuscore prints both. The measured
// times that the manual's figures come from are in the directory times.
package validation

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/memory"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model"
	"clinic/internal/tool/profile/model/sandbox"
)

// Model compiles a kernel, and returns the model's estimate for one launch of it. The kernel's results are not
// computed.
func Model(source, name string, launch workload.Launch, d *device.Device, effort model.Effort) (*model.Result, error) {
	output, err := openclc.Compile(openclc.Input{Source: source}.For(d))
	if err != nil {
		return nil, err
	}
	program, err := kernel.Load(output.Bitcode, kernel.Settings{WavefrontSize: d.WavefrontSize})
	if err != nil {
		return nil, err
	}
	defer program.Release()
	k := program.Kernels[slices.IndexFunc(program.Kernels, func(k *kernel.Kernel) bool { return k.Name == name })]
	bound := &kernel.Launch{Grid: launch.Grid()}
	for _, arg := range launch.Args {
		bound.Args = append(bound.Args, bind(arg))
	}
	compiled, err := model.Compile(k, sandbox.TraitsOf(bound), d)
	if err != nil {
		return nil, err
	}
	return compiled.Run(bound, effort, func(pos *ir.Pos) data.Place {
		return data.Place{Function: pos.Function, File: pos.File, Line: pos.Line}
	})
}

func bind(arg workload.Arg) kernel.Arg {
	switch {
	case arg.Kind == workload.Value:
		return kernel.Arg{Value: arg.Data}
	case arg.Kind == workload.Local:
		return kernel.Arg{LocalSize: uint64(arg.Size)}
	case arg.Data == nil:
		arg.Data = make([]byte, arg.Size)
	}
	return kernel.Arg{Buffer: &memory.View{Allocation: memory.Adopt(arg.Data), Size: uint64(arg.Size)}}
}

// Deviation returns the greatest relative difference between a kernel's sampled counters and its exact ones.
func Deviation(sampled, exact *data.Counters) (worst float64) {
	for i, counter := range exact.All() {
		worst = max(worst, math.Abs(float64(*sampled.All()[i])-float64(*counter))/float64(max(*counter, 1)))
	}
	return worst
}

// Sampling prints a row of a Markdown table for each workload of the benchmark. It shows how far sampling changes the
// counters and the time, at the workload's full size.
func Sampling(out io.Writer, d *device.Device) error {
	for _, w := range workload.All {
		var kernels [2]*data.Kernel
		for i, effort := range []model.Effort{model.Sampled, model.Exact} {
			result, err := Model(w.Source(), w.Name, w.Launch(workload.Full), d, effort)
			if err != nil {
				return fmt.Errorf("%s: %w", w.Name, err)
			}
			kernels[i] = &result.Kernel
		}
		sampled, exact := kernels[0], kernels[1]
		fmt.Fprintf(out, "| %s | %d of %d | %.1f%% | %+.1f%% |\n", w.Name, sampled.SampledGroups, sampled.Groups,
			100*Deviation(&sampled.Counters, &exact.Counters), 100*(sampled.Seconds/exact.Seconds-1))
	}
	return nil
}

// A Score says how close the model comes to some measured times.
type Score struct {
	Errors []float64 // relative to the measured times, without their signs
	Pairs  int       // how many pairs of a slow and a fast variant were scored
	Picks  int       // in how many of those the model picked the one that was really faster
}

// Add scores the cases that have times, and prints a row of a Markdown table for each.
func (s *Score) Add(out io.Writer, times workload.Times, d *device.Device) error {
	cases := workload.Cases[times.Set]
	if cases == nil {
		return fmt.Errorf("there is no set %q", times.Set)
	}
	estimated := map[string]float64{}
	for _, c := range cases() {
		measured, ok := times.Seconds[c.Name]
		if !ok {
			continue
		}
		result, err := Model(c.Source, c.Kernel, c.Launch(), d, model.Sampled)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		k := &result.Kernel
		estimated[c.Name] = k.Seconds
		relative := k.Seconds/measured - 1
		s.Errors = append(s.Errors, math.Abs(relative))
		fmt.Fprintf(out, "| %s | %.1f | %.1f | %+.0f%% | %s |\n",
			c.Name, 1e6*measured, 1e6*k.Seconds, 100*relative, k.Bottleneck)
		pair, isFast := strings.CutSuffix(c.Name, workload.Fast)
		if slow := pair + workload.Slow; isFast && estimated[slow] > 0 {
			s.Pairs++
			if cmp.Compare(k.Seconds, estimated[slow]) == cmp.Compare(measured, times.Seconds[slow]) {
				s.Picks++
			}
		}
	}
	return nil
}

// Median returns the median error. At least one case must have been scored.
func (s *Score) Median() float64 {
	sorted := slices.Sorted(slices.Values(s.Errors))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
