package source

import "encoding/binary"

// A filter tells quickly of most needles that a text does not contain them, which spares a search of a large corpus
// nearly all its files. It is a Bloom filter of the pieces that result from cutting the text at every eighth byte.
type filter []uint64

const pieceSize = 8

func newFilter(text string) filter {
	f := make(filter, len(text)/64+1)
	for ; len(text) >= pieceSize; text = text[pieceSize:] {
		word, bit := f.placeOf(text)
		*word |= bit
	}
	return f
}

// placeOf returns the bit for the piece at the start of a text.
func (f filter) placeOf(text string) (word *uint64, bit uint64) {
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴ divided by the golden ratio, as in Fibonacci hashing
	hash := binary.LittleEndian.Uint64([]byte(text[:pieceSize])) * golden
	return &f[uint64(uint32(hash>>26))*uint64(len(f))>>32], 1 << (hash >> 58)
}

// mayContain is true of every needle that the text contains. It tries each place at which the cuts could fall.
func (f filter) mayContain(needle string) bool {
	for skipped := range pieceSize {
		if f.hasPieces(needle[min(skipped, len(needle)):]) {
			return true
		}
	}
	return false
}

func (f filter) hasPieces(text string) bool {
	for ; len(text) >= pieceSize; text = text[pieceSize:] {
		if word, bit := f.placeOf(text); *word&bit == 0 {
			return false
		}
	}
	return true
}
