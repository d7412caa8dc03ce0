package race

import (
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/check"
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

func newModelLaunch() *check.LaunchInfo {
	inserted := &check.Inserted{}
	planOf(inserted).sites = []site{
		readSite: {extent: ir.Extent{Mode: ir.Reads}}, writeSite: {extent: ir.Extent{Mode: ir.Writes}},
		atomicSite: {extent: ir.Extent{Mode: ir.Reads | ir.Writes | ir.Atomically}},
	}
	return &check.LaunchInfo{
		Wavefront: 1, Inserted: inserted,
		Subject: func(uint32) check.Subject { return check.Subject{Object: &ir.Object{Space: ir.Global}} },
	}
}

func atomicAt(address uint64, order ir.Order, epoch uint64) *atomicArgs {
	place := check.MemoryArgs{Object: 1, Offset: int64(address)}
	return &atomicArgs{place, orderArgs{Order: uint64(order), Scope: uint64(ir.DeviceScope), GlobalEpoch: epoch}}
}

func accessAt(address, site, epoch, value uint64) *accessArgs {
	return &accessArgs{check.MemoryArgs{Object: 1, Offset: int64(address)}, site, epoch, value}
}

func TestFollowerAgreesWithVectorClocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type access struct{ who, time, site int }
		var (
			f        = newFollower(newModelLaunch())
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
				f.acquire(item, atomicAt(uint64(which%modelChannels), ir.Acquire, epochs[group]))
				clock.join(channels[which%modelChannels])
			case step < 10:
				f.release(item, atomicAt(uint64(which%modelChannels), ir.Release, epochs[group]))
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
				if got := f.access(item, accessAt(uint64(1000+which%len(granules)), uint64(site), epochs[group], 0)); got != want {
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
	f := newFollower(newModelLaunch())
	spinners := []engine.Item{{Group: 0}, {Group: 1}}
	for _, item := range spinners {
		f.access(item, accessAt(1000+item.Group, writeSite, 0, 0))
	}
	for range 1000 {
		for _, item := range spinners {
			f.access(item, accessAt(0, atomicSite, 1, 0)) // as when the flag lies among the data
			f.release(item, atomicAt(0, ir.Release, 1))
			f.acquire(item, atomicAt(0, ir.Acquire, 1))
		}
	}
	if i := f.item; len(i.releases) > 2 || len(i.group.releases) != 1 || len(i.group.acquired) != 1 {
		t.Errorf("it keeps %d and %d releases, and %d acquisitions", len(i.releases), len(i.group.releases), len(i.group.acquired))
	}
}

func TestLaterRoundsOfASpinStillRace(t *testing.T) {
	f, spinner, reader := newFollower(newModelLaunch()), engine.Item{Group: 0}, engine.Item{Group: 1}
	round := func() {
		f.access(spinner, accessAt(0, atomicSite, 0, 0))
		f.release(spinner, atomicAt(0, ir.Release, 0))
	}
	read := func(address uint64) (raced bool) {
		raced = f.access(reader, accessAt(address, readSite, 0, 0))
		return raced
	}
	f.access(spinner, accessAt(8, writeSite, 0, 0))
	round()
	f.acquire(reader, atomicAt(0, ir.Acquire, 0))
	for range 5 {
		round()
	}
	if data, flag := read(8), read(0); data || !flag {
		t.Errorf("after the first round, the data races: %v, the flag: %v", data, flag)
	}
	if f.acquire(reader, atomicAt(0, ir.Acquire, 0)); read(0) {
		t.Error("the flag races after the last round")
	}
}

func TestASmallLaunchGivesUpALargeOnesTable(t *testing.T) {
	info := newModelLaunch()
	launch := func(granules uint64) (kept bool) {
		f := newFollower(info)
		for address := range granules {
			if raced := f.access(engine.Item{Group: granules}, accessAt(address, writeSite, 0, 0)); raced {
				t.Fatal("it races with an earlier launch")
			}
		}
		info.Reset("", info.Inserted, 1)
		return f.ordering.global.granules.entries != nil
	}
	if large, similar, small := launch(1000), launch(900), launch(10); !large || !similar || small {
		t.Errorf("the table is kept: %v after a large launch, %v after a similar one, %v after a small one", large, similar, small)
	}
}

func TestOnlyAKnownRaceIsSparedTheSearch(t *testing.T) {
	f, races := newFollower(newModelLaunch()), 0
	write := func(group, value uint64) (raced bool) {
		raced = f.access(engine.Item{Group: group}, accessAt(0, writeSite, 0, value))
		f.release(engine.Item{Group: group}, atomicAt(8, ir.Release, 0))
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
