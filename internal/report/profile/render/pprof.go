package render

import (
	"io"
	"math"

	"github.com/google/pprof/profile"

	"clinic/internal/report/profile/data"
)

var sampleTypes = []struct {
	name, unit string
	value      func(*data.Path) uint64
}{
	{"time", "nanoseconds", func(p *data.Path) uint64 { return uint64(math.Round(p.Seconds * 1e9)) }},
	{"instructions", "count", func(p *data.Path) uint64 { return p.Instructions.Total() }},
	{"idle_lanes", "count", func(p *data.Path) uint64 { return p.Lanes - min(p.Lanes, p.ActiveLanes) }},
	{"divergent_branches", "count", func(p *data.Path) uint64 { return p.DivergentBranches }},
	{"transactions", "count", func(p *data.Path) uint64 { return p.Transactions }},
	{"bank_conflicts", "count", func(p *data.Path) uint64 { return p.BankConflicts }},
	{"atomic_conflicts", "count", func(p *data.Path) uint64 { return p.AtomicConflicts }},
	{"barriers", "count", func(p *data.Path) uint64 { return p.Barriers }},
	{"l1_misses", "count", func(p *data.Path) uint64 { return p.L1Misses }},
	{"l2_misses", "count", func(p *data.Path) uint64 { return p.L2Misses }},
	{"tlb_misses", "count", func(p *data.Path) uint64 { return p.TLBMisses }},
	{"memory", "bytes", func(p *data.Path) uint64 { return p.MemoryBytes }},
}

// A pprofBuilder makes each location and function once.
type pprofBuilder struct {
	profile.Profile
	locations map[data.Place]*profile.Location
	functions map[data.Place]*profile.Function // by name and file
}

// Pprof writes the profile for pprof, with a sample for each line and chain of calls.
func Pprof(out io.Writer, p *data.Profile) error {
	b := &pprofBuilder{locations: map[data.Place]*profile.Location{}, functions: map[data.Place]*profile.Function{}}
	b.DefaultSampleType = sampleTypes[0].name
	// With the names and lines already there, pprof looks for no executable.
	b.Mapping = []*profile.Mapping{{
		ID: 1, File: "kernels", HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
	}}
	for _, t := range sampleTypes {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: t.name, Unit: t.unit})
	}
	for _, k := range p.Kernels {
		for _, line := range k.Lines {
			for i := range line.Paths {
				b.addSample(k, line, &line.Paths[i])
			}
		}
	}
	return b.Write(out)
}

func (b *pprofBuilder) addSample(k *data.Kernel, line *data.Line, path *data.Path) {
	sample := &profile.Sample{Label: map[string][]string{"kernel": {k.Name}}}
	for _, place := range append([]data.Place{line.Place}, path.Callers...) {
		sample.Location = append(sample.Location, b.location(place))
	}
	for _, t := range sampleTypes {
		sample.Value = append(sample.Value, int64(t.value(path)))
	}
	b.Sample = append(b.Sample, sample)
}

func (b *pprofBuilder) location(place data.Place) *profile.Location {
	name := data.Place{Function: place.Function, File: place.File}
	if b.functions[name] == nil {
		b.functions[name] = &profile.Function{
			ID: uint64(len(b.Function) + 1), Name: place.Function, Filename: place.File,
		}
		b.Function = append(b.Function, b.functions[name])
	}
	if b.locations[place] == nil {
		line := profile.Line{Function: b.functions[name], Line: int64(place.Line)}
		b.locations[place] = &profile.Location{
			ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{line},
		}
		b.Location = append(b.Location, b.locations[place])
	}
	return b.locations[place]
}
