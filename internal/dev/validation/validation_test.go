package validation

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"clinic/internal/core/device"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/dev/testshort"
)

func readTimes(t *testing.T, path string) workload.Times {
	t.Helper()
	times, err := workload.ReadTimes(path)
	if err != nil {
		t.Fatal(err)
	}
	return times
}

func TestStoredTimesHaveTheirCases(t *testing.T) {
	paths, _ := filepath.Glob("times/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no times")
	}
	for _, path := range paths {
		times := readTimes(t, path)
		for _, c := range workload.Cases[times.Set]() {
			delete(times.Seconds, c.Name)
		}
		for name := range times.Seconds {
			t.Errorf("%s: there is no case %q", path, name)
		}
	}
}

// One microbenchmark for each resource keeps the model calibrated.
func TestCalibration(t *testing.T) {
	testshort.Skip(t, "it runs the model on large launches")
	chosen := []string{
		"start/1048576 groups of 32 with 4 bytes",
		"arithmetic/float x * a + b",
		"arithmetic/double x * a + b",
		"arithmetic/float sqrt(x)",
		"chain/local",
		"chain/barriers of 128, crowded",
		"banks/read float, stride 32",
		"stream/copy float, 4 bytes each, groups of 256 with 32768 bytes",
		"stream/read apart float, 64 bytes each, groups of 256 with 4 bytes",
		"table/lines __global 8192 KiB, stride 1",
		"contend/atomic_add(&bins[get_global_id(0) & mask], random), 1 bins",
	}
	d, err := device.Load("h100")
	if err != nil {
		t.Fatal(err)
	}
	times := readTimes(t, "times/h100-micro.json")
	maps.DeleteFunc(times.Seconds, func(name string, _ float64) bool { return !slices.Contains(chosen, name) })
	var score Score
	if err := score.Add(io.Discard, times, &d); err != nil {
		t.Fatal(err)
	}
	if len(score.Errors) != len(chosen) || slices.Max(score.Errors) > 0.15 {
		t.Errorf("the errors of %d cases are %.2f", len(chosen), score.Errors)
	}
}
