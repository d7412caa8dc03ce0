package model

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/exec/kernel"
)

// A Background is a run of the model on a goroutine of its own.
type Background struct {
	// Stop gives the run up. The launch's own Stop has no effect on it.
	Stop engine.Stop

	run   *run
	ended chan error
}

// Start begins to model a launch, which must not have run yet. The caller must call Wait.
func (p *Program) Start(launch *kernel.Launch, effort Effort) (*Background, error) {
	r, err := p.start(launch, effort)
	if err != nil {
		return nil, err
	}
	b := &Background{run: r, ended: make(chan error, 1)}
	r.launchStop = &b.Stop
	go func() {
		b.ended <- fault.Catch(func() error {
			r.sample()
			return nil
		})
	}()
	return b, nil
}

// MayOverlap reports whether the launch itself may run between Start and Wait. Start copies all that the kernel may
// write, unless the kernel finds buffers by their addresses: which ones it finds is known only as it runs.
func (p *Program) MayOverlap() bool { return !p.code.Probed.Has(ir.Find) }

// Wait returns the result, or nil if the run was given up.
func (b *Background) Wait(locate Locator) (*Result, error) {
	defer b.run.close()
	if err := <-b.ended; err != nil || b.Stop.Requested() {
		return nil, err
	}
	return newEstimate(b.run).result(locate), nil
}
