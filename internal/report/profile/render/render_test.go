package render

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"clinic/internal/report/profile/data"
	"clinic/internal/report/text"
)

// example has a helper's line that two calls reach.
func example(source string) *data.Profile {
	at := func(function string, line int) data.Place {
		return data.Place{Function: function, File: "/k.cl", Line: line, Source: source}
	}
	k := &data.Kernel{Name: "k", Place: at("k", 5), Launches: 1, Seconds: 4e-6}
	k.AddPath(at("helper", 2), &data.Path{Callers: []data.Place{at("k", 6)}, Seconds: 1e-6}, 1)
	k.AddPath(at("helper", 2), &data.Path{Callers: []data.Place{at("k", 7)}, Seconds: 3e-6}, 1)
	return &data.Profile{Device: &data.Device{Name: source}, Kernels: []*data.Kernel{k}, Advice: []data.Advice{{Kernel: "k", Place: at("helper", 2)}}}
}

func TestPprofKeepsTheCalls(t *testing.T) {
	var file bytes.Buffer
	if err := Pprof(&file, example("x")); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	got := map[[2]int64]int64{}
	for _, s := range p.Sample {
		got[[2]int64{s.Location[0].Line[0].Line, s.Location[1].Line[0].Line}] = s.Value[0]
	}
	if difference := cmp.Diff(map[[2]int64]int64{{2, 6}: 1000, {2, 7}: 3000}, got); difference != "" {
		t.Error(difference)
	}
}

func TestTableShowsNoControlCharacter(t *testing.T) {
	if table := Table(example("a\x1b[2J\tb"), text.Printer{}); strings.ContainsAny(table, "\x1b\t") || !strings.Contains(table, "[2J") {
		t.Errorf("the table is %q", table)
	}
}

func TestNumbers(t *testing.T) {
	got := []string{Count(9999), Count(10_000), Count(999_600), Seconds(0), Seconds(12.34e-6), Seconds(999.9e-6), Seconds(4321)}
	if difference := cmp.Diff([]string{"9999", "10k", "1M", "0 ns", "12.3 µs", "1 ms", "4321 s"}, got); difference != "" {
		t.Error(difference)
	}
}
