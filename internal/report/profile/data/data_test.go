package data

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Scripts read the JSON form, so none of its fields may go or change its type.
func TestVersion1KeepsItsFields(t *testing.T) {
	file, err := os.Open("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	var p Profile
	if err := decoder.Decode(&p); err != nil {
		t.Fatal(err)
	}
	if p.Version != Version || p.Kernels[0].Transactions != 36 {
		t.Errorf("version %d has %d transactions", p.Version, p.Kernels[0].Transactions)
	}
}

func TestJournalsAddUpAndMayBeCutShort(t *testing.T) {
	dir, place := t.TempDir(), Place{File: "k.cl", Line: 1}
	launch := Kernel{Name: "k", Place: place, Groups: 10, SampledGroups: 4, Seconds: 1, Busy: map[Resource]float64{Memory: 1}}
	launch.AddPath(place, &Path{Seconds: 1, Counters: Counters{Barriers: 5}}, 1)
	for _, varies := range []bool{false, true} {
		journal, err := NewJournal(dir)
		if err != nil {
			t.Fatal(err)
		}
		model := &Model{Kernel: launch, Varies: varies, Advice: []Advice{{Kernel: "k", Place: place, Problem: Uncoalesced, Seconds: 0.5}}}
		for _, e := range []Entry{{Device: &Device{Name: "d"}}, {Model: model}, {Repeat: 1}, {Command: &Command{Name: "k"}}, {Repeat: 1}} {
			if err := journal.Append(&e); err != nil {
				t.Fatal(err)
			}
		}
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	info, err := os.Stat(paths[1])
	if err == nil {
		err = os.Truncate(paths[1], info.Size()-1)
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	k := p.Kernels[0]
	got := []any{len(p.Kernels), k.Launches, k.Groups, k.SampledGroups, k.Lines[0].Barriers, p.Advice[0].Seconds, p.Commands[1].Process}
	if difference := cmp.Diff([]any{1, 5, uint64(50), uint64(3*4 + 4), uint64(25), 2.5, 2}, got); difference != "" {
		t.Error(difference)
	}
}

func TestIllFormedJournalsAreRefused(t *testing.T) {
	for lack, entries := range map[string][]Entry{
		"times":  {{Device: &Device{Name: "d"}}, {Model: &Model{Kernel: Kernel{Name: "k"}}}},
		"device": {{Model: &Model{Kernel: Kernel{Name: "k", Busy: map[Resource]float64{Memory: 1}}}}},
	} {
		dir := t.TempDir()
		journal, err := NewJournal(dir)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = journal.Append(&entries[i])
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "'k' lacks") {
			t.Errorf("a launch with no %s gives %v", lack, err)
		}
	}
}
