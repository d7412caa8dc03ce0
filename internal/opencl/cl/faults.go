package cl

import (
	"fmt"
	"runtime/debug"

	"clinic/internal/core/fault"
)

// catchFaults runs work that may follow the host's pointers. A fault on a bad pointer becomes a refusal, and any other
// panic, which is a bug of clinic's, becomes an ordinary error.
func catchFaults(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = InvalidValue.Because("a pointer that the host passed leads to memory that cannot be accessed").
				Hinting("the memory may have been freed, or be smaller than the size given for it")
		default:
			err = fault.FromPanic(cause)
		}
	}()
	return work()
}

// reportPanics runs work whose failure cannot be returned to the host. A panic in it is reported as a failure of
// clinic's, and the process goes on.
func (p *Platform) reportPanics(doing string, work func()) {
	err := fault.Catch(func() error {
		work()
		return nil
	})
	if err != nil {
		p.Reporter.Failure(fmt.Errorf("%s: %w", doing, err))
	}
}

// locked runs work under the lock, as Do does, but for a timer, a worker or an exit rather than for a call.
func (p *Platform) locked(doing string, work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reportPanics(doing, work)
}
