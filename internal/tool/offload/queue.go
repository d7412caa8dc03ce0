package offload

import (
	"time"

	"clinic/internal/exec/clsource"
	"clinic/internal/opencl/foreign"
)

// wait ends the queued launches, and reads the start of a buffer unless that is nil.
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

// settle must come before any call of the driver that waits, as those have no patience with kernels.
func (t *tool) settle() error { return t.wait(nil, nil) }

// newBuffer makes a buffer that starts with some bytes.
func (t *tool) newBuffer(size uint64, start []byte) (*foreign.Buffer, error) {
	if err := t.settle(); err != nil {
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
