package engine

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"
)

// This file is for Go code that accesses a kernel's memory on behalf of a work-item.

// Load returns the value in 1, 2, 4 or 8 bytes.
//
// It and Store are hidden from Go's race detector. A kernel's groups may race, as they may on a device,
// and the checks write to their shadows from several groups by design.
//
//go:norace
func Load(bytes []byte) uint64 {
	switch len(bytes) {
	case 1:
		return uint64(bytes[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(bytes))
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	}
	return binary.LittleEndian.Uint64(bytes)
}

// Store puts a value into 1, 2, 4 or 8 bytes.
//
//go:norace
func Store(bytes []byte, bits uint64) {
	switch len(bytes) {
	case 1:
		bytes[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(bytes, bits)
	}
}

// An Update gives the contents of memory after an atomic operation; see ir.AtomicKind.Evaluator.
type Update = func(old, operand, expected uint64) uint64

// irregularLock guards the updates for which a processor may have no atomic instruction.
var irregularLock sync.Mutex

// Modify changes 1, 2, 4 or 8 bytes atomically, and returns what they held.
func Modify(bytes []byte, update Update, operand, expected uint64) uint64 {
	address := unsafe.Pointer(&bytes[0])
	aligned := uintptr(address)&uintptr(len(bytes)-1) == 0
	switch {
	case aligned && len(bytes) == 8:
		word := (*atomic.Uint64)(address)
		for {
			old := word.Load()
			if next := update(old, operand, expected); next == old || word.CompareAndSwap(old, next) {
				return old
			}
		}
	case aligned && len(bytes) == 4:
		word := (*atomic.Uint32)(address)
		for {
			old := word.Load()
			if next := uint32(update(uint64(old), operand, expected)); next == old || word.CompareAndSwap(old, next) {
				return uint64(old)
			}
		}
	}
	irregularLock.Lock()
	defer irregularLock.Unlock()
	old := Load(bytes)
	if next := update(old, operand, expected); next != old {
		Store(bytes, next)
	}
	return old
}
