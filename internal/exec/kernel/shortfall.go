package kernel

import (
	"errors"
	"fmt"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
)

// A shortfall remembers that a build was too much for the JIT, or that its code could not be loaded, so that no other variant waits to find that out.
type shortfall struct {
	unoptimised string // see jit.Options
	refusal     error  // or nil
	notes       []string
}

// machineCode returns the code for a launch's groups from the given one on, or nil if the interpreter is to run them.
// Unless the user has insisted on the JIT, the interpreter stands in whatever has kept code from being made or loaded.
func (b *build) machineCode(launch *engine.Launch, p *plan, from uint64) (*variant, error) {
	grid := &launch.Grid
	err := fault.Catch(func() (err error) {
		if p.variant == nil {
			p.variant, err = b.variant(launch, p, grid.GroupCount()-from)
		}
		if p.variant != nil {
			err = p.variant.Prepare(grid, from)
		}
		return err
	})
	name := strings.TrimSuffix(b.f.Name, ".entry")
	switch {
	case err != nil && b.settings.Engine == options.JIT:
		b.refusal = err
		if limit, ok := errors.AsType[fault.LimitError](err); ok {
			err = fault.LimitError(fmt.Sprintf("kernel '%s' cannot be compiled for --engine jit: %v", name, limit))
		}
		return nil, err
	case err != nil:
		if b.refusal == nil {
			b.notes = append(b.notes, fmt.Sprintf("kernel '%s' is interpreted, which is far slower, as it cannot be compiled: %v", name, err))
		}
		b.refusal = err
		return nil, nil
	case p.variant != nil && p.variant.Unoptimised() != "" && b.unoptimised == "":
		b.unoptimised = p.variant.Unoptimised()
		b.notes = append(b.notes, fmt.Sprintf("kernel '%s' runs as slower code, as it cannot be optimised: %s", name, b.unoptimised))
	}
	return p.variant, nil
}

func (b *build) takeNotes() (notes []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	notes, b.notes = b.notes, nil
	return notes
}
