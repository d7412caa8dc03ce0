package objects

import (
	"slices"
	"sync"
	"time"

	"clinic/internal/check/race"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A stampArray is memory for the race check's records of accesses, its stamps. It serves several launches, as fresh
// pages cost more than most kernels. It need not be cleared in between: each launch has a new generation, and ignores
// the stamps of earlier ones.
type stampArray struct {
	*memory.Allocation
	generation uint64
}

// spareStamps are the arrays of recent launches. They go back to the system when no launch has ended for a while.
var spareStamps struct {
	sync.Mutex
	arrays []stampArray
	expiry *time.Timer
}

const (
	leastReusedStamps = 64 << 10 // bytes
	spareStampsLife   = time.Second
)

// bindStamps gives memory to a shadow of the race check.
func (t *Table) bindStamps(binding *engine.Binding) {
	size := binding.Fields[ir.FieldSize]
	if size < leastReusedStamps || t.layout.options.FreshStamps {
		binding.Memory = Start(t.Allocate(size))
		return
	}
	array, found := takeSpareStamps(size)
	if !found {
		array.Allocation = t.reserve(size)
	}
	t.stamps = append(t.stamps, array)
	binding.Memory = Start(array.Bytes())
	binding.Fields[ir.FieldAddress] = race.StampFloor(array.generation)
}

// takeSpareStamps looks for an array that is large enough, but not twice as large. If there is none, it frees them all,
// so that spare arrays never add to the peak of memory.
func takeSpareStamps(size uint64) (array stampArray, found bool) {
	spare := &spareStamps
	spare.Lock()
	defer spare.Unlock()
	i := slices.IndexFunc(spare.arrays, func(a stampArray) bool { return uint64(len(a.Bytes()))/size == 1 })
	if i < 0 {
		freeSpareStamps()
		return stampArray{}, false
	}
	array = spare.arrays[i]
	spare.arrays = slices.Delete(spare.arrays, i, i+1)
	return array, true
}

// freeSpareStamps frees all spare arrays. The caller holds their mutex.
func freeSpareStamps() {
	for _, array := range spareStamps.arrays {
		array.Free()
	}
	spareStamps.arrays = nil
}

// returnStamps makes the launch's arrays spare, but for those that have run out of generations.
func (t *Table) returnStamps() {
	if len(t.stamps) == 0 {
		return
	}
	spare := &spareStamps
	spare.Lock()
	defer spare.Unlock()
	for _, array := range t.stamps {
		array.generation++
		if array.generation == race.StampGenerations {
			array.Free()
		} else {
			spare.arrays = append(spare.arrays, array)
		}
	}
	t.stamps = nil
	if spare.expiry != nil {
		spare.expiry.Stop()
	}
	spare.expiry = time.AfterFunc(spareStampsLife, func() {
		spare.Lock()
		defer spare.Unlock()
		freeSpareStamps()
	})
}
