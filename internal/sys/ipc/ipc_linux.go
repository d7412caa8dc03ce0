package ipc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A handle is a file descriptor.
type handle int

func inherit(position int) handle {
	const first = 3 // after standard input, output and error
	unix.CloseOnExec(first + position)
	return handle(first + position)
}

func (h handle) close() {
	_ = unix.Close(int(h)) // the descriptor is gone even if this fails
}

// socketPair makes sockets that block. Each transfer asks not to, so no flag has to survive the start of the helper.
func socketPair() (ours handle, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	return handle(ends[0]), os.NewFile(uintptr(ends[1]), "socket"), nil
}

func (h handle) tryRead(data []byte) (int, error) {
	n, _, err := unix.Recvfrom(int(h), data, unix.MSG_DONTWAIT)
	return n, err
}

func (h handle) tryWrite(data []byte) (int, error) {
	return unix.SendmsgN(int(h), data, nil, nil, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
}

func wouldBlock(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

func (h handle) awaitReadable(limit time.Duration) { h.await(unix.POLLIN, limit) }
func (h handle) awaitWritable(limit time.Duration) { h.await(unix.POLLOUT, limit) }

func (h handle) await(event int16, limit time.Duration) {
	// If something is wrong with the socket, the next transfer reports it.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(h), Events: event}}, int(limit.Milliseconds()))
}

// growAndMap uses fallocate, which never shrinks the file, and reports a lack of memory here and not later as SIGBUS.
func (h handle) growAndMap(size uint64) ([]byte, error) {
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Fallocate(int(h), 0, 0, int64(size))
	}
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(h), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmap(mapped []byte) {
	_ = unix.Munmap(mapped) // this fails only for a range that Mmap did not return
}
