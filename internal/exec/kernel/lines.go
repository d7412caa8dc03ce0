package kernel

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
	"clinic/internal/exec/jit"
)

// ShowLines gives line information to the machine code that a launch will compile.
func (k *Kernel) ShowLines(launch *Launch, listener llvm.Listener, locate func(*ir.Pos) (file string, line int)) (err error) {
	defer fault.Recover(&err)
	b, err := k.build(k.recipeFor(launch))
	if err != nil {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.lines = &jit.Lines{Listener: listener, Kernel: k.Pos, Locate: locate}
	return nil
}

// watchedByGDB reports whether every group must run as machine code, as a breakpoint would miss any other.
func (t *tiers) watchedByGDB() bool { return t.lines != nil && t.lines.Listener == llvm.GDB }
