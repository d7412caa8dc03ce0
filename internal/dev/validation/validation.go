// Package validation compares the model's times with those of a real GPU.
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
)

// Model returns what the model makes of a launch of a kernel. Nothing computes its results.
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
	compiled, err := model.Compile(k, bound.Variant(), d)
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

// Deviation returns how far the sampled counters of a kernel lie from the exact ones, at worst, as a part of those.
func Deviation(sampled, exact *data.Counters) (worst float64) {
	for i, counter := range exact.All() {
		worst = max(worst, math.Abs(float64(*sampled.All()[i])-float64(*counter))/float64(max(*counter, 1)))
	}
	return worst
}

// Sampling prints a row of a Markdown table for each workload of the benchmark, with what sampling changes at its full size.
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

// A Score is how well the model gives some measured times.
type Score struct {
	Errors       []float64 // relative to the measured times, without their signs
	Pairs, Picks int       // those in which the model knows the faster variant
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
		estimated[c.Name], s.Errors = k.Seconds, append(s.Errors, math.Abs(k.Seconds/measured-1))
		fmt.Fprintf(out, "| %s | %.1f | %.1f | %+.0f%% | %s |\n", c.Name, 1e6*measured, 1e6*k.Seconds, 100*(k.Seconds/measured-1), k.Bottleneck)
		if pair, ok := strings.CutSuffix(c.Name, workload.Fast); ok && estimated[pair+workload.Slow] > 0 {
			s.Pairs++
			if cmp.Compare(k.Seconds, estimated[pair+workload.Slow]) == cmp.Compare(measured, times.Seconds[pair+workload.Slow]) {
				s.Picks++
			}
		}
	}
	return nil
}

// Median returns the median error. There must be one.
func (s *Score) Median() float64 {
	sorted := slices.Sorted(slices.Values(s.Errors))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
