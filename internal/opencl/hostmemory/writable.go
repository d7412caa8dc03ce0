package hostmemory

import "golang.org/x/sys/unix"

// Writable reports whether the process may write at an address. Linux makes the attempt, by adding 0 atomically,
// since a fault here would go to any handler for SIGSEGV that the host has installed. A futex's waiter may wake early, as it always may.
func Writable(address uint64) bool {
	const wakeOp, private, addZero = 5, 128, 1 << 28 // see futex(2)
	word := uintptr(address) &^ 3
	_, _, errno := unix.Syscall6(unix.SYS_FUTEX, word, wakeOp|private, 0, 0, word, addZero)
	return errno != unix.EFAULT
}
