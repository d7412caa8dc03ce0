package offload

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestRanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set ranges
		var model [16]bool
		draw := func() memory.Range {
			start := rapid.Uint64Range(0, 16).Draw(t, "start")
			return memory.Range{Start: start, End: rapid.Uint64Range(start, 16).Draw(t, "end")}
		}
		for range 8 {
			part, adds := draw(), rapid.Bool().Draw(t, "adds")
			if adds {
				set.add(part)
			} else {
				set.remove(part)
			}
			for i := part.Start; i < part.End; i++ {
				model[i] = adds
			}
		}
		asked := draw()
		var want []memory.Range
		for i := asked.Start; i < asked.End; i++ {
			if last := len(want) - 1; model[i] && last >= 0 && want[last].End == i {
				want[last].End++
			} else if model[i] {
				want = append(want, memory.Range{Start: i, End: i + 1})
			}
		}
		if got := set.within(asked); !slices.Equal(got, want) {
			t.Fatalf("%v within %v is %v, want %v", set, asked, got, want)
		}
	})
}

func TestBuffersStayOnTheDevice(t *testing.T) {
	tool := openTool(t)
	program, err := kernel.Load(kerneltest.Compile(t, "kernel void count(global uchar *data) { data[get_global_id(0)]++; }", ""), kernel.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	host := []byte{10, 20, 30, 40}
	data := memory.Adopt(host)
	count := func(followed bool) []finding.Finding {
		result, err := tool.run(program.Kernels[0], &kernel.Launch{
			Grid:     engine.Grid{Dimensions: 1, Global: [3]uint64{4, 1, 1}, Local: [3]uint64{1, 1, 1}},
			Args:     []kernel.Arg{{Buffer: &memory.View{Allocation: data, Size: 4}}},
			Followed: followed,
		})
		if err != nil {
			t.Fatal(err)
		}
		return result.Findings
	}
	expect := func(when string, want ...byte) {
		if !slices.Equal(host, want) {
			t.Errorf("%s the host has %v, want %v", when, host, want)
		}
	}
	count(false)
	if count(true); len(tool.queued) != 1 {
		t.Errorf("a launch that is followed was awaited")
	}
	expect("after two launches", 10, 20, 30, 40)
	data.Part(memory.Range{Start: 1, End: 2}, memory.Reading)
	expect("after a read", 10, 22, 30, 40)
	data.Part(memory.Range{Start: 2, End: 3}, memory.Replacing)[0] = 0
	count(false)
	data.Bytes()
	expect("after a write and a launch", 13, 23, 1, 43)

	tool.driver.Close() // as after a crash
	if findings := count(false); findings != nil {
		t.Errorf("with a new process: %v", findings)
	}
	data.Bytes()
	expect("with a new process", 14, 24, 2, 44)
}
