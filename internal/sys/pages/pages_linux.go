package pages

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const readWrite = unix.PROT_READ | unix.PROT_WRITE

func mapAnonymous(size, protection, flags int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|flags)
}

func mapZeros(size int) ([]byte, error)  { return mapAnonymous(size, readWrite, 0) }
func mapSparse(size int) ([]byte, error) { return mapAnonymous(size, readWrite, unix.MAP_NORESERVE) }
func reserve(size int) ([]byte, error)   { return mapAnonymous(size, unix.PROT_NONE, 0) }

func protect(pages []byte, protection Protection) error {
	if protection == ReadOnly {
		return unix.Mprotect(pages, unix.PROT_READ)
	}
	return unix.Mprotect(pages, readWrite)
}

func preferHuge(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // a kernel may have no huge pages
}

func avoidHuge(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE) // as above
}

func discard(pages []byte) bool { return unix.Madvise(pages, unix.MADV_DONTNEED) == nil }

func unmap(pages []byte) {
	_ = unix.Munmap(pages) // this fails only for a range that Mmap did not return
}

// mapped uses msync, which does nothing with MS_ASYNC except to fail for a page that is not mapped.
func mapped(address uintptr) bool {
	page := address &^ uintptr(os.Getpagesize()-1)
	_, _, errno := unix.RawSyscall(unix.SYS_MSYNC, page, 1, unix.MS_ASYNC)
	return errno != unix.ENOMEM
}

// readable uses rt_sigprocmask, which every sandbox allows. That call reads its new mask before it looks at the
// operation. With an invalid operation it changes nothing, and its error says whether the mask could be read.
func readable(address uintptr) bool {
	const invalidOperation = ^uintptr(0)
	const maskSize = 8
	// An aligned mask lies within one page. Setting this bit keeps it in that page, and keeps it from being null.
	mask := address&^(maskSize-1) | maskSize
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, invalidOperation, mask, 0, maskSize, 0, 0)
	return errno == unix.EINVAL
}

// writable has the kernel add 0 to the word atomically, with FUTEX_WAKE_OP. A thread that waits on that word may wake
// early, which the users of a futex must always expect.
func writable(address uintptr) bool {
	const wakeOp, private, addZero = 5, 128, 1 << 28 // see futex(2)
	word := address &^ 3
	_, _, errno := unix.Syscall6(unix.SYS_FUTEX, word, wakeOp|private, 0, 0, word, addZero)
	return errno != unix.EFAULT
}

// untouchedPages reads the process's page table. Unlike mincore, that tells an untouched page from one that is swapped.
func untouchedPages(first, count uint64) []bool {
	const entrySize, present, swapped = 8, 1 << 63, 1 << 62 // see proc_pid_pagemap(5)
	table, err := unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(table) }() // nothing was written
	entries := make([]byte, count*entrySize)
	size, _ := unix.Pread(table, entries, int64(first*entrySize)) // it is negative after a failure
	untouched := make([]bool, max(size, 0)/entrySize)
	for i := range untouched {
		untouched[i] = binary.NativeEndian.Uint64(entries[i*entrySize:])&(present|swapped) == 0
	}
	return untouched
}

// peakResident avoids getrusage, which also counts the memory that the parent had when it started this process.
func peakResident() (int, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	var kibibytes int
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0, fmt.Errorf("reading the peak memory: %w", err)
	}
	return kibibytes << 10, nil
}
