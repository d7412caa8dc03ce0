package bench

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/dev/bench/workload"
)

func TestOutputsAgree(t *testing.T) {
	of := func(float int, numbers any) output {
		data, err := binary.Append(nil, binary.NativeEndian, numbers)
		if err != nil {
			t.Fatal(err)
		}
		return output{data, float}
	}
	for name, c := range map[string]struct {
		got, want output
		agree     bool
	}{
		"same integers":  {of(0, []int32{1, 100000}), of(0, []int32{1, 100000}), true},
		"close integers": {of(0, []int32{1, 100001}), of(0, []int32{1, 100000}), false},
		"close floats":   {of(4, []float32{0.005, 100.05}), of(4, []float32{0, 100}), true},
		"other floats":   {of(4, []float32{0.05, 100}), of(4, []float32{0, 100}), false},
		"other doubles":  {of(8, []float64{0, 101}), of(8, []float64{0, 100}), false},
		"not a number":   {of(8, []float64{math.NaN()}), of(8, []float64{1}), false},
	} {
		if err := c.got.compare(c.want); (err == nil) != c.agree {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func sample() *Results {
	took := func(ms int) cell {
		run := time.Duration(ms) * time.Millisecond
		return cell{run: run, cold: 100 * run, cached: 10 * run, peak: ms << 20,
			wholeCold: run + 199*time.Millisecond, wholeCached: run + 19*time.Millisecond}
	}
	return &Results{platforms: []string{"peer", "sound", "faulty"}, devices: []string{"x", "y", "z"}, rows: []row{
		{workload.Workload{Name: "first", Set: workload.Core}, []cell{took(2), took(1), {fault: errWrong}}},
		{workload.Workload{Name: "second", Set: workload.Core}, []cell{took(1), took(8), {fault: errors.New("crash")}}},
		{workload.Workload{Name: "third", Set: workload.Further}, []cell{took(4), took(3), took(4)}},
	}}
}

func TestTable(t *testing.T) {
	const want = `
		| ms (ratio) | peer | sound | faulty |
		| -------------------------------- | -------------------: | -------------------: | -------------------: |
		| first | 2.00 | 1.00 (0.500) | WRONG |
		| second | 1.00 | 8.00 (8.00) | FAILED |
		| third | 4.00 | 3.00 (0.750) | 4.00 (1.00) |
		| **geometric mean, core** | 1.00 | 2.00 | - |
		| **geometric mean, further** | 1.00 | 0.750 | 1.00 |
		| **worst ratio** | 1.00 | 8.00 | - |
		| first launch, cold, median ms | 200 | 300 | - |
		| first launch, cold, mean ratio | 1.00 | 1.44 | - |
		| first launch, cold, worst ratio | 1.00 | 8.00 | - |
		| first launch, warm, median ms | 20.0 | 30.0 | - |
		| first launch, warm, mean ratio | 1.00 | 1.44 | - |
		| first launch, warm, worst ratio | 1.00 | 8.00 | - |
		| whole program, cold, median ms | 201 | 202 | - |
		| whole program, cold, mean ratio | 1.00 | 1.01 | - |
		| whole program, cold, worst ratio | 1.00 | 1.03 | - |
		| whole program, warm, median ms | 21.0 | 22.0 | - |
		| whole program, warm, mean ratio | 1.00 | 1.07 | - |
		| whole program, warm, worst ratio | 1.00 | 1.35 | - |
		| peak memory, MiB | 4 | 8 | - |
		| device | x | y | z |`
	if difference := cmp.Diff(strings.Fields(want), strings.Fields(sample().Table())); difference != "" {
		t.Error(difference)
	}
}

func TestPlot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ratios.svg")
	if err := sample().Plot(path); err != nil {
		t.Fatal(err)
	}
	picture, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, label := range []string{"first", "third", "sound", "faulty", "1/2", "8"} {
		if !strings.Contains(string(picture), ">"+label+"<") {
			t.Errorf("no label %q", label)
		}
	}
}
