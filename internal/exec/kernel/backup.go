package kernel

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"

	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
)

// A backup is what some regions of memory held. They may overlap: the oldest counts.
type backup struct {
	regions []region
	rooms   []*room
}

// A region is copied in pieces, but for those that held zeros, as new buffers do.
type region struct {
	original, copy []byte
	empty          []bool
}

const (
	pieceSize = 64 << 10
	// piecesPerThread repay waking one.
	piecesPerThread = 64
)

var zeros [pieceSize]byte

// each visits the pieces, on several threads if there are many.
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
			failures[t] = fault.Catch(func() error { visitRange(t*pieces/threads, (t+1)*pieces/threads); return nil })
		})
	}
	visitRange(0, pieces/threads)
	helpers.Wait()
	if err := errors.Join(failures...); err != nil {
		panic(err) // on the launch's own goroutine, where it fails the launch
	}
}

// A room holds the copy of a large region. Rooms are reused, as fresh pages cost more than the copying.
type room struct{ *memory.Allocation }

var rooms sync.Pool

func (b *backup) room(size int) []byte {
	if size <= pieceSize {
		return make([]byte, size)
	}
	r, _ := rooms.Get().(*room)
	if r == nil || len(r.Bytes()) < size {
		r = &room{memory.Reserve(uint64(size), true)}
		runtime.AddCleanup(r, (*memory.Allocation).Free, r.Allocation)
	}
	b.rooms = append(b.rooms, r)
	return r.Bytes()
}

func (b *backup) add(contents []byte) {
	r := region{contents, b.room(len(contents)), make([]bool, (len(contents)+pieceSize-1)/pieceSize)}
	r.each(func(number int, original, saved []byte) {
		if r.empty[number] = bytes.Equal(original, zeros[:len(original)]); !r.empty[number] {
			copy(saved, original)
		}
	})
	b.regions = append(b.regions, r)
}

// restore writes only what has changed, as the rest may be memory of the host's that cannot be written.
func (b *backup) restore() {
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

func (b *backup) discard() {
	for _, r := range b.rooms {
		rooms.Put(r)
	}
	b.regions, b.rooms = nil, nil
}
