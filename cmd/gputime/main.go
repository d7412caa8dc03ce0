// Command gputime times a set of kernels on the first OpenCL device, and writes the times as JSON for gpuscore.
//
//	gputime micro|core|pairs [PREFIX] > TIMES.json
//
// With a prefix, it times only the cases whose names start with that. It needs no LLVM, so it can be copied to the
// machine that has the GPU.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"clinic/internal/dev/bench/host"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/opencl/binding"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gputime:", err)
		os.Exit(1)
	}
}

func run(args []string) (failures error) {
	if len(args) == 0 || len(args) > 2 || workload.Cases[args[0]] == nil {
		return errors.New("usage: gputime micro|core|pairs [PREFIX] > TIMES.json")
	}
	device, err := binding.Open(true)
	if err != nil {
		return err
	}
	times := workload.Times{Device: device.Facts().Name, Set: args[0], Seconds: map[string]float64{}}
	for _, c := range workload.Cases[times.Set]() {
		if len(args) == 2 && !strings.HasPrefix(c.Name, args[1]) {
			continue
		}
		if duration, err := host.Time(device, c); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.Name, err))
		} else {
			times.Seconds[c.Name] = duration.Seconds()
		}
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return errors.Join(failures, encoder.Encode(times), device.Release())
}
