// Package ipc connects a process to a helper that it starts, by a stream of bytes and by shared memory.
//
// The parent makes each with New..., and passes its file to the helper among helper.Program's Files.
// The helper takes it up with Inherit..., by its position in that list.
package ipc

import (
	"io"
	"os"
	"time"
)

// A Socket is one end of a stream of bytes. It bypasses Go's poller, whose hand-over between threads would cost more
// than a short kernel takes to run. It is not safe for concurrent use.
type Socket struct {
	// Spin is how long to try again at once before sleeping, because waking a thread takes tens of microseconds.
	Spin time.Duration
	// Check is called before each sleep, and so several times a second during a wait. An error from it ends the wait.
	Check func() error

	handle handle
}

// NewSocket returns this process's end of a new stream, and the file of the other end.
func NewSocket(check func() error) (*Socket, *os.File, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	return &Socket{Check: check, handle: ours}, theirs, nil
}

// InheritSocket returns a helper's end of a stream. The helper's own children do not inherit it,
// as they would keep the stream open after the helper has crashed.
func InheritSocket(position int, check func() error) *Socket {
	return &Socket{Check: check, handle: inherit(position)}
}

// Close closes this end.
func (s *Socket) Close() { s.handle.close() }

// Read implements io.Reader.
func (s *Socket) Read(data []byte) (int, error) {
	n, err := s.retry(s.handle.tryRead, s.handle.awaitReadable, data)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// Write implements io.Writer. If the other end is closed it returns an error, and raises no signal in the host.
func (s *Socket) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = s.retry(s.handle.tryWrite, s.handle.awaitWritable, data[written:])
		written += n
	}
	return written, err
}

// retry repeats a transfer until it no longer would block.
func (s *Socket) retry(try func([]byte) (int, error), await func(time.Duration), data []byte) (int, error) {
	const longestSleep = 50 * time.Millisecond
	started := time.Now()
	for {
		n, err := try(data)
		if !wouldBlock(err) {
			return max(n, 0), err
		}
		if time.Since(started) < s.Spin {
			continue
		}
		if err := s.Check(); err != nil {
			return 0, err
		}
		await(longestSleep)
	}
}

// SharedMemory is memory that both processes map. It starts empty, and either process can enlarge it.
type SharedMemory struct {
	handle handle
	mapped []byte
}

// NewSharedMemory returns the memory of a file from helper.MemoryFile, which must stay open while it is in use.
func NewSharedMemory(file *os.File) *SharedMemory { return &SharedMemory{handle: handle(file.Fd())} }

// InheritSharedMemory returns a helper's view of shared memory.
func InheritSharedMemory(position int) *SharedMemory { return &SharedMemory{handle: inherit(position)} }

// Bytes returns the first bytes of the memory, which it enlarges if need be. That ends the use of earlier results.
func (m *SharedMemory) Bytes(size uint64) ([]byte, error) {
	if size > uint64(len(m.mapped)) {
		m.Unmap()
		mapped, err := m.handle.growAndMap(size)
		if err != nil {
			return nil, err
		}
		m.mapped = mapped
	}
	return m.mapped[:size], nil
}

// Unmap gives up this process's view of the memory.
func (m *SharedMemory) Unmap() {
	if m.mapped != nil {
		unmap(m.mapped)
		m.mapped = nil
	}
}
