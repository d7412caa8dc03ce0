package objects

import (
	"encoding/binary"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
)

// This file reads the directories of a launch that packs its shadows; see check.Options.Pack.

// counterOf returns the entry of a directory that counts the slots which are taken. It is empty if the
// directory has no memory.
func counterOf(directory *engine.Binding) []byte {
	entries := directory.Bytes()
	return entries[max(len(entries)-check.DirectoryEntry, 0):]
}

// slotsTaken returns how many slots a directory has handed out, apart from that of the last block.
func slotsTaken(directory *engine.Binding) uint64 {
	if counter := counterOf(directory); len(counter) > 0 {
		return binary.LittleEndian.Uint64(counter)
	}
	return 0
}

// PackedShare returns the part of their blocks that the launch has touched in the objects whose directories it uses.
func (t *Table) PackedShare() float64 {
	var taken, blocks uint64
	for i, o := range t.layout.f.Objects {
		if o.Shadow != nil && o.Shadow.Field == check.Directory {
			taken += slotsTaken(&t.bindings[i])
			blocks += uint64(len(t.bindings[i].Bytes())) / check.DirectoryEntry
		}
	}
	return float64(taken) / float64(max(blocks, 1))
}

// maxCleared is the most bytes of a packed shadow that are cleared after a launch. The launch may have left most of
// them untouched, and clearing gives them pages.
const maxCleared = 16 << 20

// clearPacked clears what a launch may have written in a packed shadow, unless that is too much. The array can then
// serve any number of launches in one generation, and keeps its pages.
func (t *Table) clearPacked(use stampUse) (cleared bool) {
	stamps := use.binding.Bytes()
	directory := t.Binding(uint32(use.owner.Fields[check.Directory]))
	slotSize := use.shadow.SizeFor(check.DirectoryBlock)
	taken := slotsTaken(directory) * slotSize
	if taken > maxCleared {
		return false
	}
	clear(stamps[:taken])
	clear(stamps[uint64(len(stamps)-1)/slotSize*slotSize:]) // the last block's slot
	return true
}
