package offload

import (
	"time"

	"clinic/internal/exec/clsource"
	"clinic/internal/opencl/foreign"
)

// wait waits for the queued launches to end. Unless the buffer is nil, it then reads its first bytes into start.
func (t *tool) wait(buffer *foreign.Buffer, start []byte) (err error) {
	if len(t.queued) == 0 {
		return nil
	}
	if stop := t.patience.Stop; stop != nil {
		stop.SetRunning(new(time.Now()))
		defer stop.SetRunning(nil)
	}
	if buffer != nil {
		err = buffer.Await(start, t.patience)
	} else {
		err = t.driver.Finish(t.patience)
	}
	if err == nil {
		t.queued = t.queued[:0]
	}
	return err
}

// drainQueue must come before any other call of the driver that waits. Such a call has a fixed time limit, and would
// take a long kernel for a hung driver.
func (t *tool) drainQueue() error { return t.wait(nil, nil) }

// newBuffer makes a buffer that starts with some bytes.
func (t *tool) newBuffer(size uint64, start []byte) (*foreign.Buffer, error) {
	if err := t.drainQueue(); err != nil {
		return nil, err
	}
	buffer, err := t.driver.NewBuffer(clsource.Padded(size), foreign.ReadWrite)
	if err != nil {
		return nil, err
	}
	if err := buffer.Write(0, start); err != nil {
		buffer.Release()
		return nil, err
	}
	return buffer, nil
}
