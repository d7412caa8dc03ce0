package kernel

import (
	"errors"
	"fmt"
	"strings"

	"clinic/internal/engine"
	"clinic/internal/fault"
	"clinic/internal/options"
)

// A shortfall remembers that a build was too much for the JIT, so that no other variant waits to find that out.
type shortfall struct {
	unoptimised string // see jit.Options
	refusal     error  // or nil
	notes       []string
}

// machineCode returns the code for a launch's groups from the given one on, or nil if the interpreter is to run them.
func (b *build) machineCode(launch *engine.Launch, p *plan, from uint64) (_ *variant, err error) {
	grid := &launch.Grid
	if p.variant == nil {
		p.variant, err = b.variant(launch, p, grid.GroupCount()-from)
	}
	if p.variant != nil {
		err = p.variant.Prepare(grid, from)
	}
	name := strings.TrimSuffix(b.f.Name, ".entry")
	limit, refused := errors.AsType[fault.LimitError](err)
	switch {
	case refused && b.settings.Engine == options.JIT:
		b.refusal = limit
		return nil, fault.LimitError(fmt.Sprintf("kernel '%s' cannot be compiled for --engine jit: %v", name, limit))
	case refused:
		if b.refusal == nil {
			b.notes = append(b.notes, fmt.Sprintf("kernel '%s' is interpreted, which is far slower, as it cannot be compiled: %v", name, limit))
		}
		b.refusal = limit
		return nil, nil
	case p.variant != nil && p.variant.Unoptimised() != "" && b.unoptimised == "":
		b.unoptimised = p.variant.Unoptimised()
		b.notes = append(b.notes, fmt.Sprintf("kernel '%s' runs as slower code, as it cannot be optimised: %s", name, b.unoptimised))
	}
	return p.variant, err
}

func (b *build) takeNotes() (notes []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	notes, b.notes = b.notes, nil
	return notes
}
