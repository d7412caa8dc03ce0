package memory

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"

	"clinic/internal/core/fault"
)

// A Backup has the earlier contents of some regions of memory, and can write them back. Where regions overlap, the
// copy that was made first is the one that is restored. The zero value is empty.
type Backup struct {
	regions []region
	storage []*storage
}

// A region is some memory and its copy, which is made in pieces of pieceSize. A piece that holds only zeros, as in a
// new buffer, is not copied but marked as empty.
type region struct {
	original, copy []byte
	empty          []bool
}

const (
	pieceSize = 64 << 10
	// piecesPerThread is the least work that repays waking another thread.
	piecesPerThread = 64
)

var zeros [pieceSize]byte

// each visits the pieces. If there are many, it shares them among goroutines, and waits for those.
func (r *region) each(visit func(number int, original, saved []byte)) {
	pieces := len(r.empty)
	visitRange := func(first, end int) {
		for i := first; i < end; i++ {
			from, to := i*pieceSize, min((i+1)*pieceSize, len(r.original))
			visit(i, r.original[from:to], r.copy[from:to])
		}
	}
	var helpers sync.WaitGroup
	threads := max(min(runtime.GOMAXPROCS(0), pieces/piecesPerThread), 1)
	failures := make([]error, threads)
	for t := 1; t < threads; t++ {
		helpers.Go(func() {
			failures[t] = fault.Catch(func() error {
				visitRange(t*pieces/threads, (t+1)*pieces/threads)
				return nil
			})
		})
	}
	visitRange(0, pieces/threads)
	helpers.Wait()
	if err := errors.Join(failures...); err != nil {
		panic(err) // on the launch's own goroutine, where it fails the launch
	}
}

// A storage holds the copy of a large region. It is reused, as fresh pages cost more than the copying.
type storage struct{ *Allocation }

var spareStorage sync.Pool

func (b *Backup) allocate(size int) []byte {
	if size <= pieceSize {
		return make([]byte, size)
	}
	r, _ := spareStorage.Get().(*storage)
	if r == nil || len(r.Bytes()) < size {
		r = &storage{Reserve(uint64(size), true)}
		runtime.AddCleanup(r, (*Allocation).Free, r.Allocation)
	}
	b.storage = append(b.storage, r)
	return r.Bytes()
}

// Add makes a copy of some memory.
func (b *Backup) Add(contents []byte) {
	r := region{contents, b.allocate(len(contents)), make([]bool, (len(contents)+pieceSize-1)/pieceSize)}
	r.each(func(number int, original, saved []byte) {
		r.empty[number] = bytes.Equal(original, zeros[:len(original)])
		if !r.empty[number] {
			copy(saved, original)
		}
	})
	b.regions = append(b.regions, r)
}

// Restore writes the copies back. It leaves the pieces that have not changed alone, because those may be memory of the
// host's that is read-only.
func (b *Backup) Restore() {
	for _, r := range slices.Backward(b.regions) {
		r.each(func(number int, original, saved []byte) {
			if r.empty[number] {
				saved = zeros[:len(original)]
			}
			if !bytes.Equal(original, saved) {
				copy(original, saved)
			}
		})
	}
}

// Discard frees the copies, and leaves the backup empty.
func (b *Backup) Discard() {
	for _, r := range b.storage {
		spareStorage.Put(r)
	}
	*b = Backup{}
}
