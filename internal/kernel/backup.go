package kernel

import (
	"bytes"
	"runtime"
	"slices"
	"sync"

	"clinic/internal/memory"
)

// A backup is what some pieces of memory held. They may overlap: the oldest counts.
type backup struct {
	pieces []piece
	rooms  []*room
}

// A piece of memory has no copy if it held zeros, as new buffers do.
type piece struct{ original, copy []byte }

const pieceSize = 64 << 10

var zeros [pieceSize]byte

// A room holds the copies of a large buffer. Rooms are reused, as fresh pages cost more than the copying.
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
	var free []byte
	rest := len(contents)
	for original := range slices.Chunk(contents, pieceSize) {
		p := piece{original: original}
		if !bytes.Equal(original, zeros[:len(original)]) {
			if free == nil {
				free = b.room(rest)
			}
			p.copy, free = free[:copy(free, original)], free[len(original):]
		}
		b.pieces, rest = append(b.pieces, p), rest-len(original)
	}
}

// restore writes only what has changed, as the rest may be memory of the host's that cannot be written.
func (b *backup) restore() {
	for _, p := range slices.Backward(b.pieces) {
		old := p.copy
		if old == nil {
			old = zeros[:len(p.original)]
		}
		if !bytes.Equal(p.original, old) {
			copy(p.original, old)
		}
	}
}

func (b *backup) discard() {
	for _, r := range b.rooms {
		rooms.Put(r)
	}
	b.pieces, b.rooms = b.pieces[:0], nil
}
