package cl

import (
	"fmt"
	"runtime/debug"

	"clinic/internal/core/fault"
)

// guarded turns a bad host pointer, and a bug of clinic's, into an error.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = InvalidValue.Because("a pointer that the host passed leads to memory that cannot be accessed").
				Hinting("the memory may have been freed, or be smaller than the size given for it")
		default:
			err = fault.Of(cause)
		}
	}()
	return work()
}

// survive runs work that no call or command would fail for, and reports a bug in it.
func (p *Platform) survive(doing string, work func()) {
	if err := fault.Catch(func() error { work(); return nil }); err != nil {
		p.Reporter.Failure(fmt.Errorf("%s: %w", doing, err))
	}
}

// locked is Do for what happens outside the host's calls.
func (p *Platform) locked(doing string, work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.survive(doing, work)
}
