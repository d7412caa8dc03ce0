package cl

import (
	"runtime"
	"slices"
	"testing"
)

func TestUserEventHoldsBackItsQueueOnly(t *testing.T) {
	r := newRig(t)
	a, b := r.buffer(1, 0), r.buffer(1, 0)
	gate, other := r.context.NewUserEvent(here), r.newQueue(0)
	r.fill(on(other, gate), a, 1, 0, 1)
	behind := r.fill(on(other), a, 2, 0, 1)
	r.fill(on(r.queue), b, 3, 0, 1)
	r.holds(b, 3)
	if status := behind.Poll(); status != Queued {
		t.Errorf("a command behind the gate has the status %d", status)
	}
	r.ok(gate.SetStatus(Complete))
	r.refused(gate.SetStatus(Complete), InvalidOperation, "only once")
	r.refused(behind.SetStatus(Complete), InvalidEvent, "not a user event")
	r.ok(Wait([]*Event{behind}))
	r.holds(a, 2)
}

func TestOutOfOrderQueuePassesABlockedCommandButNoBarrier(t *testing.T) {
	r := newRig(t)
	q, gate, b := r.newQueue(OutOfOrder), r.context.NewUserEvent(here), r.buffer(2, 0)
	r.fill(on(q, gate), b, 1, 0, 1)
	marker := must(on(q).Marker())
	r.fill(blocking(q), b, 2, 1, 1)
	must(on(q).Barrier())
	last := r.fill(on(q), b, 3, 0, 1)
	r.finish(r.queue)
	if marker.Poll() != Queued || last.Poll() != Queued {
		t.Errorf("the marker and the last command have the statuses %d and %d", marker.status, last.status)
	}
	r.ok(gate.SetStatus(Complete))
	r.finish(q)
	r.holds(b, 3, 2)
}

func TestFailureSpreadsThroughWaitListsOnly(t *testing.T) {
	r := newRig(t)
	gate, b := r.context.NewUserEvent(here), r.buffer(3, 0)
	first := r.fill(on(r.queue, gate), b, 9, 0, 1)
	second := r.fill(on(r.queue, first), b, 9, 1, 1)
	r.fill(on(r.queue), b, 9, 2, 1)
	r.ok(gate.SetStatus(-1))
	r.refused(Wait([]*Event{second}), ExecStatusErrorForEventsInWaitList, "")
	r.holds(b, 0, 1, 9)
}

func TestCommandsRunWithoutAFlushAndCallbacksMayCall(t *testing.T) {
	r := newRig(t)
	b := r.buffer(1, 0)
	e := r.fill(on(r.queue), b, 9, 0, 1)
	statuses := make(chan Status)
	for _, status := range []Status{Running, Complete} {
		r.ok(e.OnStatus(status, func(status Status) {
			r.mu.Lock()
			r.holds(b, 9)
			r.mu.Unlock()
			statuses <- status
		}))
	}
	r.outside(func() {
		if got := []Status{<-statuses, <-statuses}; !slices.Equal(got, []Status{Running, Complete}) {
			t.Errorf("the callbacks got %v", got)
		}
	})
}

func TestProfilingTimesAreInOrder(t *testing.T) {
	r := newRig(t)
	b := r.buffer(1, 0)
	plain := r.fill(on(r.queue), b, 9, 0, 1)
	e := r.fill(on(r.newQueue(Profiling), plain), b, 9, 0, 1)
	r.refused(errorOf(e.Time(Queued)), ProfilingInfoNotAvailable, "")
	r.ok(Wait([]*Event{e, plain}))
	r.refused(errorOf(plain.Time(Queued)), ProfilingInfoNotAvailable, "")
	r.expect("api-misuse: before it has waited", "api-misuse: does not record times")
	times := []uint64{1, must(e.Time(Queued)), must(e.Time(Submitted)), must(e.Time(Running)), must(e.Time(Complete)), r.Now()}
	if !slices.IsSorted(times) {
		t.Errorf("the times are %v", times)
	}
}

func TestCommandKeepsItsObjectsButNotTheirHandles(t *testing.T) {
	r := newRig(t)
	q, gate := r.newQueue(0), r.context.NewUserEvent(here)
	source, target := r.buffer(2, 0), r.buffer(2, 0)
	request := on(q, gate)
	request.WantEvent = false
	must(request.Copy(source, target, 1, 0, 1))
	done := must(on(q).Marker())
	r.ok(Release(site("clReleaseMemObject"), source))
	r.ok(Release(here, q))

	_, refusal := Resolve[*Buffer]("buffer", 8, source)
	r.reportError(refusal, here)
	if f := r.expect("use-after-free: has been released")[0]; f.Related[0].Stack[0].Function != "clReleaseMemObject" {
		t.Errorf("the finding does not lead to the release: %+v", f)
	}
	r.ok(gate.SetStatus(Complete))
	r.ok(Wait([]*Event{done}))
	r.holds(target, 1, 1)
	if source.storage != nil {
		t.Error("the buffer outlives its last command")
	}
}

func TestReleasedContextLivesThroughItsQueue(t *testing.T) {
	r := newRig(t)
	destroyed := false
	r.context.OnDestroy(func() { destroyed = true })
	r.ok(Release(here, r.context))
	r.refused(Release(here, r.context), InvalidContext, "has been released")
	r.outside(func() {})
	if _, refusal := Resolve[*Context]("context", 8, r.queue.Context); refusal != nil || destroyed {
		t.Errorf("the queue's context is gone: %v", refusal)
	}
	r.ok(Release(here, r.queue))
	if r.outside(func() {}); !destroyed {
		t.Error("the context outlives its queue")
	}
}

func TestLeaksAreMergedBySite(t *testing.T) {
	r := newRig(t)
	r.ok(Release(here, r.queue))
	r.buffer(8, 0)
	r.buffer(16, 0)
	r.ok(Release(here, r.buffer(32, 0)))
	r.ok(Release(here, r.context))
	r.outside(func() { r.ReportLeftovers(false) })
	r.expect()
	r.outside(func() { r.ReportLeftovers(true) })
	if f := r.expect("leak: 24 bytes in all")[0]; f.Count != 2 {
		t.Errorf("the count is %d", f.Count)
	}
}

func TestExitRunsOnlyCommandsThatNeedNoHostMemory(t *testing.T) {
	r := newRig(t)
	r.scheduler.paused = true // keeps the worker out
	b := r.buffer(1, 0)
	address, _ := r.hostMemory(1)
	fill := r.fill(on(r.queue), b, 9, 0, 1)
	read := must(on(r.queue).Transfer(Read, b, 0, 1, address))
	r.outside(r.Quiesce)
	if !fill.ended() || read.ended() {
		t.Errorf("the fill and the read have the statuses %d and %d", fill.status, read.status)
	}
	for read.Poll() != Complete { // as an exit handler may
		r.outside(runtime.Gosched)
	}
	r.holds(b, 9)
}

func TestMemoryStaysFlatWithoutWaits(t *testing.T) {
	for _, flags := range []QueueFlags{0, OutOfOrder} {
		r := newRig(t)
		q, b, pattern := r.newQueue(flags), r.buffer(1<<16, 0), r.hostValue(1)
		var heap [2]runtime.MemStats
		for round := range heap {
			for n := range uint64(3 * maxBacklog) {
				must((&Request{Queue: q}).Fill(b, pattern, 1, uint64(round)<<15+n, 1))
			}
			if pending := r.scheduler.pending; pending > 2*maxBacklog {
				t.Errorf("%d commands are pending", pending)
			}
			r.waitForWorker()
			runtime.GC()
			runtime.ReadMemStats(&heap[round])
		}
		if growth := int64(heap[1].HeapAlloc - heap[0].HeapAlloc); growth > 1<<18 {
			t.Errorf("with flags %d the heap grew by %d bytes", flags, growth)
		}
	}
}

// waitForWorker lets all commands run without the host's knowing.
func (r *rig) waitForWorker() {
	for r.startWorker(); r.scheduler.worker; {
		r.changed.Wait()
	}
}

// The test holds the lock, so no worker can run the commands.
func TestHostThatKeepsPollingRunsOnlyBriefCommands(t *testing.T) {
	r := newRig(t)
	b := r.buffer(4, 0)
	pollsUntilEnd := func(e *Event) (polls int) {
		for polls = 1; e.Poll() != Complete && polls < 100; {
			polls++
		}
		return polls
	}
	if polls := pollsUntilEnd(r.fill(on(r.queue), b, 1, 0, 4)); polls != patientPolls+1 {
		t.Errorf("a small fill took %d polls", polls)
	}
	k := r.kernel(r.program(), "put", b, 7)
	if pollsUntilEnd(must(on(r.queue).Task(k))) < 100 {
		t.Error("a poll has run the first launch of a kernel")
	}
	r.finish(r.queue)
}
