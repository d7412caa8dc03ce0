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

// A repeated is a model with the number of launches that it stands for.
type repeated struct {
	*Model
	times int
}

// finish returns the profile, when all journals have been read.
func (m *merger) finish() *Profile {
	// The slowest launch comes first, so that it gives a kernel its Shape, and each piece of advice its wording.
	slices.SortStableFunc(m.models, func(a, b repeated) int { return cmp.Compare(b.Kernel.Seconds, a.Kernel.Seconds) })
	m.sumKernels()
	m.sumAdvice()
	m.adviseOnLaunches()
	m.rankAdvice()
	return &m.Profile
}

// sumKernels adds up the launches of each kernel, which is known by its place in the source.
func (m *merger) sumKernels() {
	kernels := map[Place]*Kernel{}
	for _, model := range m.models {
		launch := &model.Kernel
		k := kernels[launch.Place]
		if k == nil {
			k = &Kernel{
				Name: launch.Name, Place: launch.Place, Shape: launch.Shape,
				Busy: map[Resource]float64{}, Notes: []string{},
			}
			kernels[launch.Place] = k
			m.Kernels = append(m.Kernels, k)
		}
		k.add(launch, model.times)
		if model.Varies { // only one of these launches was sampled, and the others may differ from it
			k.SampledGroups += launch.SampledGroups
		} else {
			k.SampledGroups += launch.SampledGroups * uint64(model.times)
		}
	}
	slices.SortStableFunc(m.Kernels, func(a, b *Kernel) int { return cmp.Compare(b.Seconds, a.Seconds) })
}

// sumAdvice merges the advice of all launches that is about the same problem on the same line of a kernel.
func (m *merger) sumAdvice() {
	type topic struct {
		kernel, place Place
		problem       Problem
	}
	index := map[topic]int{} // into m.Advice
	for _, model := range m.models {
		for _, a := range model.Advice {
			a.Seconds *= float64(model.times)
			key := topic{model.Kernel.Place, a.Place, a.Problem}
			if i, seen := index[key]; seen {
				m.Advice[i].Seconds += a.Seconds
			} else {
				index[key] = len(m.Advice)
				m.Advice = append(m.Advice, a)
			}
		}
	}
}

// adviseOnLaunches adds the advice that no single launch shows.
func (m *merger) adviseOnLaunches() {
	const many = 10
	for _, k := range m.Kernels {
		if k.Launches >= many && k.Bottleneck == Launch {
			m.Advice = append(m.Advice, Advice{
				Kernel: k.Name, Place: k.Place, Problem: ShortLaunches,
				Seconds: k.Busy[Launch] * (1 - 1/float64(k.Launches)),
				Why:     fmt.Sprintf("short launches: %d of them, which take longer to start than to run", k.Launches),
				Hint:    "give each launch more to do, and make fewer",
			})
		}
	}
}

// rankAdvice sorts the advice by the time that it would save. What a merely hot line could save is unknown, so it is
// ranked by a small part of its time. Advice about a known waste gets that same part of its whole kernel's time as a
// bonus, and so comes before every hot line of that kernel.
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
		sameLine := func(b Advice) bool { return a.Kernel == b.Kernel && a.Place == b.Place }
		if len(leads) < n && !slices.ContainsFunc(leads, sameLine) {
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
		i = len(line.Paths)
		line.Paths = append(line.Paths, Path{Callers: path.Callers})
	}
	line.Seconds += path.Seconds * float64(times)
	line.Add(&path.Counters, uint64(times))
	line.Paths[i].Seconds += path.Seconds * float64(times)
	line.Paths[i].Add(&path.Counters, uint64(times))
}

// Busiest returns the resource that needs the most time.
func Busiest(busy map[Resource]float64) Resource {
	resources := slices.Sorted(maps.Keys(busy)) // so that a tie always has the same result
	return slices.MaxFunc(resources, func(a, b Resource) int { return cmp.Compare(busy[a], busy[b]) })
}
