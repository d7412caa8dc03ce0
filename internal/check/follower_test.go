package check

import (
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

const (
	modelGroups, modelGroupSize = 3, 2
	modelChannels               = 3 * maxRecent
	readSite, writeSite         = 0, 1
	atomicSite                  = 2
)

type vectorClock [modelGroups * modelGroupSize]int

func (c *vectorClock) join(other vectorClock) {
	for i := range c {
		c[i] = max(c[i], other[i])
	}
}

func newModelLog() *Log {
	sites := []raceSite{
		readSite: {extent: ir.Extent{Mode: ir.Reads}}, writeSite: {extent: ir.Extent{Mode: ir.Writes}},
		atomicSite: {extent: ir.Extent{Mode: ir.Reads | ir.Writes | ir.Atomically}},
	}
	return &Log{Info: &LaunchInfo{
		Wavefront: 1, Inserted: &Inserted{stamps: stampPlan{sites: sites}},
		Subject: func(uint32) Subject { return Subject{Object: &ir.Object{Space: ir.Global}} },
	}}
}

func (f *follower) atomic(topic *ir.Topic, by engine.Item, address uint64, order ir.Order, epoch uint64) {
	f.synchronise(topic, by, []uint64{1, address, uint64(order), uint64(ir.DeviceScope), 0, epoch})
}

func TestFollowerAgreesWithVectorClocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type access struct{ who, time, site int }
		var (
			f        = newModelLog().following()
			clocks   [len(vectorClock{})]vectorClock
			channels [modelChannels]vectorClock
			epochs   [modelGroups]uint64
			granules [40][]access
		)
		for range 400 {
			who := rapid.IntRange(0, len(clocks)-1).Draw(t, "who")
			group, clock := who/modelGroupSize, &clocks[who]
			item := engine.Item{Group: uint64(group), Local: uint64(who % modelGroupSize)}
			switch step, which := rapid.IntRange(0, 15).Draw(t, "step"), rapid.IntRange(0, 119).Draw(t, "which"); {
			case step < 5:
				f.atomic(acquireTopic, item, uint64(which%modelChannels), ir.Acquire, epochs[group])
				clock.join(channels[which%modelChannels])
			case step < 10:
				f.atomic(releaseTopic, item, uint64(which%modelChannels), ir.Release, epochs[group])
				channels[which%modelChannels].join(*clock)
			case step == 10:
				first, second := &clocks[group*modelGroupSize], &clocks[group*modelGroupSize+1]
				first.join(*second)
				*second = *first
				epochs[group]++
			case len(granules[which%len(granules)]) < maxHistory:
				granule, site, want := &granules[which%len(granules)], step%2, false
				for _, past := range *granule {
					want = want || (site == writeSite || past.site == writeSite) && clock[past.who] < past.time
				}
				if _, got := f.access(item, []uint64{1, uint64(1000 + which%len(granules)), uint64(site), epochs[group], 0}); got != want {
					t.Fatalf("raced is %v, want %v", got, want)
				}
				clock[who]++
				if *granule = append(*granule, access{who, clock[who], site}); want {
					*granule = make([]access, maxHistory) // after a race, supersession is no longer exact
				}
			}
		}
	})
}

func TestSpinningTakesNoMemory(t *testing.T) {
	f := newModelLog().following()
	spinners := []engine.Item{{Group: 0}, {Group: 1}}
	for _, item := range spinners {
		f.access(item, []uint64{1, 1000 + item.Group, writeSite, 0, 0})
	}
	for range 1000 {
		for _, item := range spinners {
			f.access(item, []uint64{1, 0, atomicSite, 1, 0}) // as when the flag lies among the data
			f.atomic(releaseTopic, item, 0, ir.Release, 1)
			f.atomic(acquireTopic, item, 0, ir.Acquire, 1)
		}
	}
	if i := f.item; len(i.releases) > 2 || len(i.group.releases) != 1 || len(i.group.acquired) != 1 {
		t.Errorf("it keeps %d and %d releases, and %d acquisitions", len(i.releases), len(i.group.releases), len(i.group.acquired))
	}
}

func TestLaterRoundsOfASpinStillRace(t *testing.T) {
	f, spinner, reader := newModelLog().following(), engine.Item{Group: 0}, engine.Item{Group: 1}
	round := func() {
		f.access(spinner, []uint64{1, 0, atomicSite, 0, 0})
		f.atomic(releaseTopic, spinner, 0, ir.Release, 0)
	}
	read := func(address uint64) (raced bool) {
		_, raced = f.access(reader, []uint64{1, address, readSite, 0, 0})
		return raced
	}
	f.access(spinner, []uint64{1, 8, writeSite, 0, 0})
	round()
	f.atomic(acquireTopic, reader, 0, ir.Acquire, 0)
	for range 5 {
		round()
	}
	if data, flag := read(8), read(0); data || !flag {
		t.Errorf("after the first round, the data races: %v, the flag: %v", data, flag)
	}
	if f.atomic(acquireTopic, reader, 0, ir.Acquire, 0); read(0) {
		t.Error("the flag races after the last round")
	}
}

func TestASmallLaunchGivesUpALargeOnesTable(t *testing.T) {
	scene := newModelLog().Info
	launch := func(granules uint64) (kept bool) {
		f := (&Log{Info: scene}).following()
		for address := range granules {
			if _, raced := f.access(engine.Item{Group: granules}, []uint64{1, address, writeSite, 0, 0}); raced {
				t.Fatal("it races with an earlier launch")
			}
		}
		scene.ordering.reset()
		return scene.ordering.global.granules.entries != nil
	}
	if large, similar, small := launch(1000), launch(900), launch(10); !large || !similar || small {
		t.Errorf("the table is kept: %v after a large launch, %v after a similar one, %v after a small one", large, similar, small)
	}
}

func TestOnlyAKnownRaceIsSparedTheSearch(t *testing.T) {
	f, races := newModelLog().following(), 0
	write := func(group, value uint64) (raced bool) {
		_, raced = f.access(engine.Item{Group: group}, []uint64{1, 0, writeSite, 0, value})
		f.atomic(releaseTopic, engine.Item{Group: group}, 8, ir.Release, 0)
		return raced
	}
	for group := range uint64(maxProofs) {
		if write(group, 0) {
			races++
		}
	}
	if races == 0 || races > maxProofs/2 {
		t.Errorf("it proved %d races", races)
	}
	if !write(maxProofs, 1) {
		t.Error("the race of different values is lost among those of the same")
	}
}
