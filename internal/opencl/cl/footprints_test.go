package cl

import (
	"testing"

	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// runUnseen runs a launch without the host's seeing its end.
func (r *rig) runUnseen(q *Queue, k *Kernel, space NDRange) {
	must(on(q).Launch(k, space))
	r.waitForWorker()
}

// countRecordings returns the count of the launches from now on that record their footprints as they run.
func (r *rig) countRecordings() *int {
	count := new(int)
	r.Config.Run = func(j *job.Job) (kernel.Result, error) {
		if j.WantFootprints {
			*count++
		}
		return job.Plain(j)
	}
	return count
}

func TestQueueMadeAfterALaunchRacesOnlyOnItsBytes(t *testing.T) {
	r := newRig(t)
	b, p := r.buffer(8, 0), r.program()
	k := r.kernel(p, "put_alternate", b, 1)
	r.runUnseen(r.queue, k, items(0, 4))
	r.ok(Release(here, k))
	r.ok(Release(here, p))
	other := r.newQueue(0)
	r.fill(on(other), b, 9, 2, 1)
	r.waitForWorker()
	r.expect()
	r.fill(on(other), b, 9, 3, 1)
	r.finish(other)
	r.expect("command-race: which kernel 'put_alternate' writes")
}

func TestRetracingUsesOnlyContentsThatAreUnchanged(t *testing.T) {
	for _, changed := range []bool{false, true} {
		r := newRig(t)
		b, index := r.buffer(8, 0), r.buffer(1, 0)
		k := r.kernel(r.program(), "scatter", b)
		r.ok(r.setBuffer(k, 1, index))
		r.runUnseen(r.queue, k, items(0, 1))
		var target uint64
		if changed {
			target = 5
			r.fill(on(r.queue), index, 5, 0, 1)
		}
		other := r.newQueue(0)
		r.fill(on(other), b, 9, target, 1)
		r.finish(other, r.queue)
		if !changed {
			r.expect("command-race: both touch byte 0")
		} else if len(r.notes) != 1 {
			t.Errorf("the notes are %q, and one should say that the launch was not checked", r.notes)
		}
	}
}

func TestLaunchIsRetracedBeforeItsInputChangesIfRivalsAreExpected(t *testing.T) {
	r := newRig(t)
	other, b, index := r.newQueue(0), r.buffer(8, 0), r.buffer(1, 0)
	k := r.kernel(r.program(), "scatter", b)
	r.ok(r.setBuffer(k, 1, index))
	r.runUnseen(r.queue, k, items(0, 1))
	r.fill(on(r.queue), index, 5, 0, 1)
	r.fill(on(other), b, 9, 0, 8)
	r.finish(other, r.queue)
	r.expect("command-race: both touch byte 0")
}

func TestLaunchesThatCanBeRetracedRecordNothing(t *testing.T) {
	r := newRig(t)
	recordings := r.countRecordings()
	other, b, p := r.newQueue(0), r.buffer(8, 0), r.program()
	r.runUnseen(r.queue, r.kernel(p, "put", b, 1), items(0, 4))
	r.runUnseen(other, r.kernel(p, "put", b, 1), items(3, 4))
	r.expect("command-race: both touch byte 3")
	if *recordings != 0 {
		t.Errorf("%d launches recorded their footprints", *recordings)
	}
}

func TestKernelThatCannotBeRetracedRecordsUntilItHasHadNoRivalForLong(t *testing.T) {
	r := newRig(t)
	recordings := r.countRecordings()
	large := must(r.context.NewBuffer(here, 0, mostTracingCost, 0))
	r.fill(on(r.queue), large, 0, 0, 4)
	k := r.kernel(r.program(), "raise", large)
	launch := func(times, wantRecordings int) {
		t.Helper()
		*recordings = 0
		for range times {
			r.runUnseen(r.queue, k, items(0, 4))
		}
		if *recordings != wantRecordings {
			t.Errorf("%d launches recorded their footprints, want %d", *recordings, wantRecordings)
		}
		r.finish(r.queue)
	}
	launch(1, 0)
	other := r.newQueue(0)
	launch(20, tracingAllowance/mostTracingCost)
	r.fill(on(other), large, 7, 2, 1)
	launch(1, 1)
	r.expect("command-race: kernel 'raise' reads")
}

func TestRaceIsFoundAfterAKernelHasUsedUpItsAllowance(t *testing.T) {
	for _, isWaiting := range []bool{false, true} {
		r := newRig(t)
		other, b := r.newQueue(0), r.buffer(4, 0)
		k := r.kernel(r.program(), "raise", b)
		k.executable.traced[k.Code] = tracingAllowance
		must(on(r.queue).Launch(k, items(0, 4)))
		if !isWaiting {
			r.waitForWorker()
		}
		must(on(other).Marker())
		must(on(other).Copy(b, r.buffer(4, 0), 0, 0, 4))
		r.finish(other, r.queue)
		if isWaiting {
			r.expect("command-race: which kernel 'raise' writes")
		} else {
			r.expect("command-race: which kernel 'raise' may write")
		}
	}
}

func TestLaunchesOnDifferentChunksOfABufferAreNotRetraced(t *testing.T) {
	r := newRig(t)
	b := r.buffer(16, 0)
	k := r.kernel(r.program(), "put", b, 1)
	r.runUnseen(r.queue, k, items(0, 8))
	r.runUnseen(r.newQueue(0), k, items(8, 8))
	for _, c := range b.storage.claimants.untraced {
		if !c.launch.untraced {
			t.Error("the first launch was retraced")
		}
	}
	if len(b.storage.claimants.untraced) != 2 {
		t.Error("the second launch was retraced")
	}
	r.fill(on(r.newQueue(0)), b, 0, 7, 2)
	r.waitForWorker()
	r.expect("command-race: both touch byte 7", "command-race: both touch byte 8")
}
