package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A merger sums the journals of a run.
type merger struct {
	Profile
	models []repeated
}

type repeated struct {
	*Model
	times int
}

func (m *merger) finish() *Profile {
	type topic struct {
		kernel, place Place
		problem       Problem
	}
	kernels, advice := map[Place]*Kernel{}, map[topic]int{}
	// The slowest launch comes first, and so gives a kernel its shape and advice its words.
	slices.SortStableFunc(m.models, func(a, b repeated) int { return cmp.Compare(b.Kernel.Seconds, a.Kernel.Seconds) })
	for _, model := range m.models {
		launch := &model.Kernel
		if kernels[launch.Place] == nil {
			kernels[launch.Place] = &Kernel{Name: launch.Name, Place: launch.Place, Shape: launch.Shape, Busy: map[Resource]float64{}, Notes: []string{}}
			m.Kernels = append(m.Kernels, kernels[launch.Place])
		}
		k := kernels[launch.Place]
		k.add(launch, model.times)
		if k.SampledGroups += launch.SampledGroups; !model.Varies {
			k.SampledGroups += launch.SampledGroups * uint64(model.times-1)
		}
		for _, a := range model.Advice {
			a.Seconds *= float64(model.times)
			key := topic{launch.Place, a.Place, a.Problem}
			if i, seen := advice[key]; seen {
				m.Advice[i].Seconds += a.Seconds
			} else {
				advice[key], m.Advice = len(m.Advice), append(m.Advice, a)
			}
		}
	}
	slices.SortStableFunc(m.Kernels, func(a, b *Kernel) int { return cmp.Compare(b.Seconds, a.Seconds) })
	m.adviseOnLaunches()
	m.rankAdvice()
	return &m.Profile
}

// adviseOnLaunches adds the advice that no single launch shows.
func (m *merger) adviseOnLaunches() {
	const many = 10
	for _, k := range m.Kernels {
		if k.Launches >= many && k.Bottleneck == Launch {
			m.Advice = append(m.Advice, Advice{
				Kernel: k.Name, Place: k.Place, Problem: ShortLaunches, Seconds: k.Busy[Launch] * (1 - 1/float64(k.Launches)),
				Why:  fmt.Sprintf("short launches: %d of them, which take longer to start than to run", k.Launches),
				Hint: "give each launch more to do, and make fewer",
			})
		}
	}
}

// rankAdvice puts first what would save most. Nobody knows what a hot line could save, so it counts for a small part
// of its time. A waste gets the same part of its kernel's, and so comes before every hot line there.
func (m *merger) rankAdvice() {
	const part = 0.05
	seconds := map[string]float64{}
	for _, k := range m.Kernels {
		seconds[k.Name] += k.Seconds
	}
	worth := func(a Advice) float64 {
		if a.Problem == Hot {
			return part * a.Seconds
		}
		return a.Seconds + part*seconds[a.Kernel]
	}
	slices.SortStableFunc(m.Advice, func(a, b Advice) int { return cmp.Compare(worth(b), worth(a)) })
}

// Leads returns the best advice about each of the n lines that are most worth fixing.
func (p *Profile) Leads(n int) (leads []Advice) {
	for _, a := range p.Advice {
		if len(leads) < n && !slices.ContainsFunc(leads, func(b Advice) bool { return a.Kernel == b.Kernel && a.Place == b.Place }) {
			leads = append(leads, a)
		}
	}
	return leads
}

// Seconds returns the estimated time of all launches.
func (p *Profile) Seconds() (seconds float64) {
	for _, k := range p.Kernels {
		seconds += k.Seconds
	}
	return seconds
}

func (k *Kernel) add(launch *Kernel, times int) {
	k.Launches += times
	k.Groups += launch.Groups * uint64(times)
	k.Seconds += launch.Seconds * float64(times)
	k.Add(&launch.Counters, uint64(times))
	for resource, seconds := range launch.Busy {
		k.Busy[resource] += seconds * float64(times)
	}
	k.Bottleneck = Busiest(k.Busy)
	for _, note := range launch.Notes {
		if !slices.Contains(k.Notes, note) {
			k.Notes = append(k.Notes, note)
		}
	}
	for _, line := range launch.Lines {
		for _, path := range line.Paths {
			k.AddPath(line.Place, &path, times)
		}
	}
}

// AddPath adds to one of the kernel's lines some number of times.
func (k *Kernel) AddPath(place Place, path *Path, times int) {
	at, found := slices.BinarySearchFunc(k.Lines, place, func(l *Line, p Place) int {
		return cmp.Or(cmp.Compare(l.File, p.File), cmp.Compare(l.Line, p.Line))
	})
	if !found {
		k.Lines = slices.Insert(k.Lines, at, &Line{Place: place})
	}
	line := k.Lines[at]
	i := slices.IndexFunc(line.Paths, func(p Path) bool { return slices.Equal(p.Callers, path.Callers) })
	if i < 0 {
		i, line.Paths = len(line.Paths), append(line.Paths, Path{Callers: path.Callers})
	}
	line.Seconds += path.Seconds * float64(times)
	line.Add(&path.Counters, uint64(times))
	line.Paths[i].Seconds += path.Seconds * float64(times)
	line.Paths[i].Add(&path.Counters, uint64(times))
}

// Busiest returns the resource that needs the most time.
func Busiest(busy map[Resource]float64) Resource {
	return slices.MaxFunc(slices.Sorted(maps.Keys(busy)), func(a, b Resource) int { return cmp.Compare(busy[a], busy[b]) })
}
