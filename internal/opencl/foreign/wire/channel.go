package wire

import (
	"errors"
	"io"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/core/device"
)

// A Socket is one end of the stream of requests and replies. It bypasses Go's poller, whose hand-over between
// threads would cost more than a short kernel.
type Socket struct {
	Descriptor int
	// Spin is how long to poll before sleeping, as waking a thread takes tens of microseconds.
	Spin time.Duration
	// Check is called now and then during a wait, which its error ends.
	Check func() error
}

// Read implements io.Reader.
func (s *Socket) Read(data []byte) (int, error) {
	n, err := s.retry(unix.POLLIN, func() (int, error) { return unix.Read(s.Descriptor, data) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// Write implements io.Writer. It raises no SIGPIPE, which would end a host.
func (s *Socket) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = s.retry(unix.POLLOUT, func() (int, error) {
			return unix.SendmsgN(s.Descriptor, data[written:], nil, nil, unix.MSG_NOSIGNAL)
		})
		written += n
	}
	return written, err
}

func (s *Socket) retry(event int16, try func() (int, error)) (int, error) {
	const napMilliseconds = 50
	for started := time.Now(); ; {
		n, err := try()
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return max(n, 0), err
		}
		if time.Since(started) < s.Spin {
			continue
		}
		if err := s.Check(); err != nil {
			return 0, err
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.Descriptor), Events: event}}, napMilliseconds) // the next try tells
	}
}

// A Window is memory that both processes map.
type Window struct {
	Descriptor int
	mapped     []byte
}

// Bytes returns the window's first bytes, and widens it if need be.
func (w *Window) Bytes(size uint64) (bytes []byte, err error) {
	if size > uint64(len(w.mapped)) {
		w.Unmap()
		// This never shrinks the file, and a lack of memory shows here rather than as SIGBUS.
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = unix.Fallocate(w.Descriptor, 0, 0, int64(size))
		}
		if err != nil {
			return nil, err
		}
		if w.mapped, err = unix.Mmap(w.Descriptor, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
			return nil, err
		}
	}
	return w.mapped[:size], nil
}

// Unmap gives up this process's view.
func (w *Window) Unmap() {
	_ = unix.Munmap(w.mapped) // fails only if there is none
	w.mapped = nil
}

// Spin returns a Socket's Spin for a device. Polling would take a processor from a driver that computes on them.
func Spin(facts *device.Facts) time.Duration {
	if facts.GPU && runtime.NumCPU() > 2 {
		return 5 * time.Millisecond
	}
	return 0
}
