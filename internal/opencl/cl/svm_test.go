package cl

import "testing"

func (r *rig) block(flags MemFlags, size uint64) Address {
	return must(r.context.AllocateSVM(site("clSVMAlloc"), flags, size, 0))
}

func TestFreeingABlockTooEarlyIsFoundWhetherOrNotTheCommandHasRun(t *testing.T) {
	r := newRig(t)
	pending, ran, awaited := r.block(0, 4), r.block(0, 4), r.block(0, 4)
	r.ok(Wait([]*Event{must(on(r.queue).FillSVM(awaited, r.hostValue(1), 1, 4))}))
	r.ok(r.context.FreeSVM(here, awaited))
	r.expect()

	must(on(r.queue).FillSVM(ran, r.hostValue(1), 1, 4))
	r.runWorker()
	r.ok(r.context.FreeSVM(here, ran))
	r.expect("use-after-free: before the host has waited")

	gate := r.context.NewUserEvent(here)
	must(on(r.queue, gate).FillSVM(pending, r.hostValue(1), 1, 4))
	r.ok(r.context.FreeSVM(here, pending))
	r.ok(gate.SetStatus(Complete))
	r.finish(r.queue)
	r.expect("use-after-free: when the command starts")
}

func TestCommandsRaceOnSharedMemory(t *testing.T) {
	r := newRig(t)
	other, block := r.newQueue(0), r.block(FineGrained, 8)
	host, _ := r.hostMemory(8)
	k := must(r.program().NewKernel(here, "put"))
	r.ok(k.SetArg(here, 1, 1, r.hostValue(5), r))
	race := func(pointer Address, filled uint64) {
		r.ok(k.SetPointer(here, 0, pointer+4, r))
		must(on(r.queue).Launch(k, items(0, 4)))
		must(on(other).FillSVM(pointer, r.hostValue(1), 1, filled))
		r.finish(r.queue, other)
	}
	race(block, 4)
	r.expect()
	race(block, 5)
	r.expect("command-race: byte 4")
	race(host, 4)
	r.expect("api-misuse: bounds are unknown")
	race(host, 5)
	r.expect("command-race: host memory")

	must(on(r.queue).FillSVM(block, r.hostValue(1), 1, 8))
	must(on(other).FreeSVM([]Address{block}, nil))
	r.finish(r.queue, other)
	r.expect("command-race: an SVM block")
}

func TestReadingABufferIntoABlockWritesIt(t *testing.T) {
	r := newRig(t)
	block := r.block(0, 8)
	must(blocking(r.queue).Transfer(Read, r.buffer(8, 0), 0, 8, block))
	if b := r.shared.blockAt(block); !b.storage.IsWritten(linear(0, 8).extent()) {
		t.Error("the block does not count as written")
	}
}

func TestFreedBlocksAreForgottenInTheEnd(t *testing.T) {
	r := newRig(t)
	for range maxFreedBlocks + 10 {
		r.ok(r.context.FreeSVM(here, r.block(0, 8)))
	}
	if r.shared.blocks.byStart.Len() != maxFreedBlocks {
		t.Errorf("%d blocks are remembered", r.shared.blocks.byStart.Len())
	}
}

func TestSubBufferOfSharedMemoryIsBoundedByItsParent(t *testing.T) {
	r := newRig(t)
	block := r.block(FineGrained, 512)
	parent := must(r.context.NewBuffer(here, UseHostPtr, 256, block))
	k := r.kernel(r.program(), "put", must(parent.NewSubBuffer(here, 0, 128, 1)), 9)
	must(blocking(r.queue).Launch(k, items(127, 2)))
	r.expect("out-of-bounds: 'out'")
	if got := (block + 255).Bytes(2); got[0] != 9 || got[1] != 0 {
		t.Errorf("the bytes around the parent's end are %v", got)
	}
}

func TestABlockingFreeWaitsForTheLaunchesThatListTheBlock(t *testing.T) {
	r := newRig(t)
	block := must(r.context.AllocateUnified(here, Unified{Type: SharedMemory}, 4, 0))
	k := r.kernel(r.program(), "put", r.buffer(4, 0), 5)
	k.ListUnifiedPointers([]Address{block})
	gate := r.context.NewUserEvent(here)
	launched := must(on(r.queue, gate).Launch(k, items(0, 4)))
	go r.locked("setting the event", func() { r.ok(gate.SetStatus(Complete)) })
	r.ok(r.context.FreeWhenUnused(here, block))
	if launched.status != Complete {
		t.Errorf("the block is freed while the launch has the status %d", launched.status)
	}
}
