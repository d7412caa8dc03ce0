// Command gpuscore measures the accuracy of the profiler's model of a GPU.
//
//	gpuscore PRESET [TIMES.json...]
//
// It compares the model's times for a preset with those that gputime has measured on the real device. Given no times,
// it compares the model's sampled counters with its exact ones, on the benchmark's workloads.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"clinic/internal/core/device"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/dev/validation"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gpuscore:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: gpuscore PRESET [TIMES.json...]")
	}
	d, err := device.Load(args[0])
	if err != nil {
		return err
	}
	if len(args) == 1 {
		fmt.Println("| Workload | Groups sampled | Worst counter | Time |\n|---|--:|--:|--:|")
		return validation.Sampling(os.Stdout, &d)
	}
	fmt.Println("| Case | Measured, µs | Model, µs | Error | Bottleneck |\n|---|--:|--:|--:|---|")
	var score validation.Score
	for _, path := range args[1:] {
		times, err := workload.ReadTimes(path)
		if err != nil {
			return err
		}
		if err := score.Add(os.Stdout, times, &d); err != nil {
			return err
		}
	}
	if len(score.Errors) == 0 {
		return errors.New("the files have no time of any case")
	}
	fmt.Printf("\n%d cases: the median error is %.1f%%, and the worst %.0f%%.\n",
		len(score.Errors), 100*score.Median(), 100*slices.Max(score.Errors))
	if score.Pairs > 0 {
		fmt.Printf("The model picks the faster variant in %d of %d pairs.\n", score.Picks, score.Pairs)
	}
	return nil
}
