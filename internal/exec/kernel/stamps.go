package kernel

import (
	"slices"
	"sync"
	"time"

	"clinic/internal/check/race"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A stampArray is memory for stamps that serves several launches, as fresh pages cost more than most kernels.
type stampArray struct {
	*memory.Allocation
	generation uint64
}

// spareStamps are the arrays of recent launches. They go back to the system soon after the last.
var spareStamps struct {
	sync.Mutex
	arrays []stampArray
	expiry *time.Timer
}

const (
	leastReusedStamps = 64 << 10
	spareStampsLife   = time.Second
)

// bindStamps gives memory to a shadow of the race check.
func (t *table) bindStamps(binding *engine.Binding) {
	size := binding.Fields[ir.FieldSize]
	if size < leastReusedStamps || t.settings.Debug { // a debugger saves and restores the launch's own memory
		binding.Memory = start(t.allocate(size))
		return
	}
	array, found := takeSpareStamps(size)
	if !found {
		array.Allocation = t.reserve(size)
	}
	t.stamps = append(t.stamps, array)
	binding.Memory, binding.Fields[ir.FieldAddress] = start(array.Bytes()), race.StampFloor(array.generation)
}

// takeSpareStamps frees all spare arrays if none fits, so that they never add to the peak.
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

// freeSpareStamps needs the mutex.
func freeSpareStamps() {
	for _, array := range spareStamps.arrays {
		array.Free()
	}
	spareStamps.arrays = nil
}

func (t *table) returnStamps() {
	if len(t.stamps) == 0 {
		return
	}
	spare := &spareStamps
	spare.Lock()
	defer spare.Unlock()
	for _, array := range t.stamps {
		if array.generation++; array.generation == race.StampGenerations {
			array.Free()
		} else {
			spare.arrays = append(spare.arrays, array)
		}
	}
	if t.stamps = nil; spare.expiry != nil {
		spare.expiry.Stop()
	}
	spare.expiry = time.AfterFunc(spareStampsLife, func() {
		spare.Lock()
		defer spare.Unlock()
		freeSpareStamps()
	})
}
