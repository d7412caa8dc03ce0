package order

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/core/memory"
)

// drawBytes returns a set of up to 16 bytes, and the same as a mask.
func drawBytes(t *rapid.T) (set memory.Set, mask uint16) {
	mask = rapid.Uint16().Draw(t, "bytes")
	for i := range uint64(16) {
		if mask>>i&1 != 0 {
			set.Add(memory.Range{Start: i, End: i + 1})
		}
	}
	return set, mask
}

func TestBytesAgreeWithMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, aMask := drawBytes(t)
		b, bMask := drawBytes(t)
		if got, want := a.Contains(b), bMask&^aMask == 0; got != want {
			t.Fatalf("%v contains %v: %v", a, b, got)
		}
		both := aMask & bMask
		common, found := a.Common(b)
		if found != (both != 0) || found && both&-both != 1<<common.Start {
			t.Fatalf("%v and %v have in common %v, %v", a, b, common, found)
		}
	})
}

// A history never invents a race, and finds one for the first command that has any.
func TestHistoryAgreesWithAllPairs(t *testing.T) {
	type command struct {
		clock  Clock
		before uint64 // a bit for each command
		mask   uint16
		write  bool
	}
	rapid.Check(t, func(t *rapid.T) {
		var (
			timeline Timeline
			history  History[int]
			commands []command
		)
		for n := range rapid.IntRange(2, 24).Draw(t, "commands") {
			var c command
			var racing []int
			bytes, mask := drawBytes(t)
			c.mask, c.write = mask, rapid.Bool().Draw(t, "write")
			for i, earlier := range commands {
				if rapid.Bool().Draw(t, "follows") {
					c.clock.Join(earlier.clock)
					c.before |= earlier.before | 1<<i
				}
			}
			for i, earlier := range commands {
				if c.before>>i&1 == 0 && c.mask&earlier.mask != 0 && (c.write || earlier.write) {
					racing = append(racing, i)
				}
			}
			stamp := timeline.Stamp(&c.clock)
			races := history.Add(Access[int]{Who: n, Stamp: stamp, Write: c.write, Bytes: bytes}, c.clock, nil)
			for _, race := range races {
				if !slices.Contains(racing, race.With.Who) {
					t.Fatalf("command %d does not race with %d", n, race.With.Who)
				}
			}
			if len(racing) > 0 && len(races) == 0 {
				t.Fatalf("missed that command %d races with %v", n, racing)
			}
			commands = append(commands, c)
		}
	})
}

func TestStateStaysBounded(t *testing.T) {
	var (
		timeline Timeline
		history  History[int]
		all      Clock
	)
	for n := range uint64(10 * maxChains) {
		var clock Clock
		stamp := timeline.Stamp(&clock)
		all.Join(clock)
		if races := history.Add(Access[int]{Stamp: stamp, Write: true, Bytes: memory.Set{{Start: n, End: n + 1}}}, clock, nil); races != nil {
			t.Fatalf("disjoint writes race: %v", races)
		}
	}
	if len(all) > maxChains || len(history.accesses) > maxAccesses+forgottenAtOnce {
		t.Errorf("%d chains and %d accesses", len(all), len(history.accesses))
	}
	settled := slices.Clone(all)
	history.Add(Access[int]{Stamp: timeline.Stamp(&all), Bytes: memory.Set{{End: 1}}}, all, settled)
	if len(history.accesses) != 1 {
		t.Errorf("%d accesses remain after all were settled", len(history.accesses))
	}
}
