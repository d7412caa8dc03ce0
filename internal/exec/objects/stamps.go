package objects

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"clinic/internal/check"
	"clinic/internal/check/race"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A stampArray is memory for the race check's records of accesses, its stamps. It serves several launches, as fresh
// pages cost more than most kernels. It need not be cleared in between: each launch has a new generation, and ignores
// the stamps of earlier ones. The directories of packed stamps are kept in the same way.
type stampArray struct {
	*memory.Allocation
	isDirectory bool
	generation  uint64 // for a directory, its floor
	// unpacked says that the array may have many pages, as it has served without a directory or for a large launch.
	unpacked bool
}

// A stampUse is an array that a launch has bound to a shadow.
type stampUse struct {
	stampArray
	shadow         *ir.Shadow
	binding, owner *engine.Binding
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
	maxSparePacked    = 32 // arrays
	// maxSpareUnpacked is the bytes of the other arrays that are kept for kernels which take turns.
	maxSpareUnpacked = 96 << 20
)

// bindStamps gives memory to a shadow of the race check.
func (t *Table) bindStamps(binding *engine.Binding, shadow *ir.Shadow, owner *engine.Binding) {
	size := binding.Fields[ir.FieldSize]
	if size < leastReusedStamps || t.layout.options.FreshStamps {
		binding.Memory = Start(t.Allocate(size))
		return
	}
	isDirectory := shadow.Field == check.Directory
	array, found := takeSpareStamps(size, isDirectory)
	if !found {
		array = stampArray{Allocation: t.reserve(size), isDirectory: isDirectory}
	}
	t.stamps = append(t.stamps, stampUse{array, shadow, binding, owner})
	binding.Memory = Start(array.Bytes())
	if isDirectory {
		binding.Fields[ir.FieldAddress] = array.generation
		clear(counterOf(binding))
	} else {
		binding.Fields[ir.FieldAddress] = race.StampFloor(array.generation)
	}
}

// takeSpareStamps looks for an array that is large enough, but not twice as large. If there is none, it frees all but
// a few, so that spare arrays add little to the peak of memory.
func takeSpareStamps(size uint64, isDirectory bool) (array stampArray, found bool) {
	spare := &spareStamps
	spare.Lock()
	defer spare.Unlock()
	i := slices.IndexFunc(spare.arrays, func(a stampArray) bool {
		return a.Size()/size == 1 && a.isDirectory == isDirectory
	})
	if i < 0 {
		freeSpareStamps(maxSparePacked, maxSpareUnpacked)
		return stampArray{}, false
	}
	array = spare.arrays[i]
	spare.arrays = slices.Delete(spare.arrays, i, i+1)
	return array, true
}

// freeSpareStamps frees the spare arrays, but for the latest: a number of packed ones, and some bytes of others.
// The caller holds their mutex.
func freeSpareStamps(packed int, unpackedBytes uint64) {
	var kept []stampArray
	for _, array := range slices.Backward(spareStamps.arrays) {
		switch {
		case array.unpacked && array.Size() <= unpackedBytes:
			unpackedBytes -= array.Size()
		case !array.unpacked && packed > 0:
			packed--
		default:
			array.Free()
			continue
		}
		kept = append(kept, array)
	}
	slices.Reverse(kept)
	spareStamps.arrays = kept
}

// clearUsedPages sets memory to zero without writing to any page that is zero already, and so may have no memory yet.
// That costs far less than new pages, each of which causes two page faults: to read a stamp, and to write one.
func clearUsedPages(contents []byte) {
	var zeros [4096]byte
	for page := range slices.Chunk(contents, len(zeros)) {
		if !bytes.Equal(page, zeros[:len(page)]) {
			clear(page)
		}
	}
}

// returnStamps makes the launch's arrays spare, but for those that have run out of generations.
func (t *Table) returnStamps() {
	if len(t.stamps) == 0 {
		return
	}
	for i, use := range t.stamps {
		switch array := &t.stamps[i].stampArray; {
		case array.isDirectory:
			array.generation = check.NextFloor(array.generation, slotsTaken(use.binding))
		case !t.layout.options.IsPacked(use.shadow) || !t.clearPacked(use):
			array.generation++
			array.unpacked = true
			if array.generation == race.StampGenerations && array.Size() <= maxSpareUnpacked {
				clearUsedPages(array.Bytes())
				array.generation = 0
			}
		}
	}
	spare := &spareStamps
	spare.Lock()
	defer spare.Unlock()
	for _, use := range t.stamps {
		if !use.isDirectory && use.generation == race.StampGenerations {
			use.Free()
		} else {
			spare.arrays = append(spare.arrays, use.stampArray)
		}
	}
	t.stamps = nil
	if spare.expiry != nil {
		spare.expiry.Stop()
	}
	spare.expiry = time.AfterFunc(spareStampsLife, func() {
		spare.Lock()
		defer spare.Unlock()
		freeSpareStamps(0, 0)
	})
}
