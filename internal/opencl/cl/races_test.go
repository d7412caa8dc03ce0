package cl

import (
	"testing"

	"clinic/internal/core/options"
)

const fillsRace = "command-race: writes a buffer, which call writes"

// Each case writes a byte from two queues, with something between that may order the writes.
func TestWhatOrdersTwoQueues(t *testing.T) {
	cases := map[string]struct {
		ordered bool
		between func(r *rig, first *Event) (after []*Event)
	}{
		"nothing":           {false, func(*rig, *Event) []*Event { return nil }},
		"ending unobserved": {false, func(r *rig, _ *Event) []*Event { r.waitForWorker(); return nil }},
		"finishing a third": {false, func(r *rig, _ *Event) []*Event { must(blocking(r.newQueue(0)).Marker()); return nil }},
		"polling too early": {false, func(_ *rig, e *Event) []*Event { e.Poll(); return nil }},
		"an event":          {true, func(_ *rig, e *Event) []*Event { return []*Event{e} }},
		"a chain": {true, func(r *rig, e *Event) []*Event {
			link := must(on(r.newQueue(0), e).Marker())
			link.Queue.Flush()
			return []*Event{link}
		}},
		"finishing":       {true, func(r *rig, _ *Event) []*Event { r.finish(r.queue); return nil }},
		"waiting":         {true, func(r *rig, e *Event) []*Event { r.ok(Wait([]*Event{e})); return nil }},
		"a blocking call": {true, func(r *rig, _ *Event) []*Event { r.read(r.buffer(1, 0)); return nil }},
		"polling":         {true, func(r *rig, e *Event) []*Event { r.waitForWorker(); e.Poll(); return nil }},
		"a callback": {true, func(r *rig, e *Event) []*Event {
			called := make(chan Status)
			r.ok(e.OnStatus(Complete, func(s Status) { called <- s }))
			r.outside(func() { <-called })
			return nil
		}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			other, b := r.newQueue(0), r.buffer(4, 0)
			first := r.fill(on(r.queue), b, 1, 0, 3)
			r.queue.Flush()
			after := c.between(r, first)
			r.fill(on(other, after...), b, 2, 2, 2)
			r.finish(other, r.queue)
			if !c.ordered {
				r.expect("command-race: both touch byte 2")
			}
		})
	}
}

func TestWaitOrdersOnlyWhatTheHostReleasesAfterIt(t *testing.T) {
	for _, waitFirst := range []bool{true, false} {
		r := newRig(t)
		other, gate, b := r.newQueue(0), r.context.NewUserEvent(here), r.buffer(1, 0)
		r.fill(on(other, gate), b, 1, 0, 1)
		r.fill(on(r.queue), b, 2, 0, 1)
		if waitFirst {
			r.finish(r.queue)
		}
		r.ok(gate.SetStatus(Complete))
		r.finish(r.queue, other)
		if !waitFirst {
			r.expect(fillsRace)
		}
	}
}

func TestOutOfOrderQueueNeedsABarrier(t *testing.T) {
	r := newRig(t)
	q, b := r.newQueue(OutOfOrder), r.buffer(1, 0)
	r.fill(on(q), b, 1, 0, 1)
	r.waitForWorker()
	must(on(q).Barrier())
	r.fill(on(q), b, 2, 0, 1)
	r.finish(q)
	r.expect()
	r.fill(on(q), b, 3, 0, 1)
	must(on(q).Marker())
	r.fill(on(q), b, 4, 0, 1)
	r.finish(q)
	r.expect(fillsRace)
}

func TestRacesAreExactToTheByte(t *testing.T) {
	r := newRig(t)
	q, b := r.newQueue(OutOfOrder), r.buffer(256, 0)
	sub := must(b.NewSubBuffer(here, 0, 128, 128))
	column := func(x uint64) {
		must(on(q).TransferRect(Write, b, Rect{Origin: [3]uint64{x}, RowPitch: 64}, Rect{}, [3]uint64{1, 4, 1}, r.hostValue(1, 2, 3, 4)))
	}
	column(0)
	column(1)
	r.fill(on(q), sub, 9, 2, 62)
	must(on(q).Copy(b, r.buffer(8, 0), 8, 0, 8))
	must(on(q).Copy(b, r.buffer(8, 0), 8, 0, 8))
	r.waitForWorker()
	r.expect()
	r.fill(on(q), sub, 9, 65, 2)
	r.finish(q)
	r.expect("command-race: byte 193 of the parent buffer")
}

func TestTwoReadsIntoOneArrayRace(t *testing.T) {
	r := newRig(t)
	q, b := r.newQueue(OutOfOrder), r.buffer(8, 0)
	host, _ := r.hostMemory(8)
	must(on(q).Transfer(Read, b, 0, 4, host))
	must(on(q).Transfer(Read, b, 4, 4, host+3))
	r.finish(q)
	r.expect("command-race: writes host memory")
}

func TestHostChangesMemoryThatATransferOwns(t *testing.T) {
	for direction, role := range map[Direction]string{Write: "source", Read: "destination"} {
		for _, ranAlready := range []bool{false, true} {
			r := newRig(t)
			address, host := r.hostMemory(8)
			must(on(r.queue).Transfer(direction, r.buffer(8, 0), 0, 8, address))
			if ranAlready {
				r.waitForWorker()
			}
			host[7] = 99
			r.finish(r.queue)
			r.expect("command-race: the host changed or freed the " + role)
			host[7] = 100
			r.finish(r.queue)
		}
	}
}

func TestChangesToLentMemoryThatAreNoRace(t *testing.T) {
	r := newRig(t)
	a, b := r.buffer(8, 0), r.buffer(8, 0)
	address, host := r.hostMemory(16)

	// Commands of one queue pass data through the same array.
	must(on(r.queue).Transfer(Write, b, 0, 8, address))
	must(on(r.queue).Transfer(Read, a, 2, 4, address))
	must(on(r.queue).Transfer(Write, b, 0, 6, address))
	r.holds(b, 2, 3, 4, 5, 0, 0, 0, 0)

	// The gaps between rows stay the host's.
	must(on(r.queue).TransferRect(Write, b, Rect{}, Rect{RowPitch: 8}, [3]uint64{4, 2, 1}, address))
	host[5] = 1
	r.finish(r.queue)

	// A user event holds the transfer back until the data is there.
	gate := r.context.NewUserEvent(here)
	must(on(r.queue, gate).Transfer(Write, b, 0, 8, address))
	host[0] = 77
	r.ok(gate.SetStatus(Complete))
	r.finish(r.queue)
}

func TestRacesCanBeSwitchedOff(t *testing.T) {
	r := newRig(t, func(o *options.Options) { o.Checks &^= options.Races })
	q, b := r.newQueue(OutOfOrder), r.buffer(1, 0)
	address, host := r.hostMemory(1)
	must(on(q).Transfer(Write, b, 0, 1, address))
	r.fill(on(q), b, 2, 0, 1)
	host[0]++
	r.finish(q)
	r.expect()
}

func TestOneChangedByteOfALargeTransferIsFoundWithoutGuards(t *testing.T) {
	r := newRig(t)
	b := r.buffer(leastUnhashed, 0)
	address, host := r.hostMemory(leastUnhashed)
	must(on(r.queue).Transfer(Write, b, 0, b.Size, address))
	host[leastUnhashed/3]++
	r.finish(r.queue)
	r.expect("command-race: the host changed or freed the source")
}
