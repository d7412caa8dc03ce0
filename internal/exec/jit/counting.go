package jit

import (
	"sync"
	"sync/atomic"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
)

// A site with a bug may give a notice in every lane of every vector, and a call to Go costs far more than a vector's
// work. So once a site has given many notices, its calls go to a counting routine instead. That is machine code which
// counts notices in the cells of an engine.Counter, and calls Go only for the lanes that no cell takes.
//
// The routine is compiled by itself when it is first needed, so a kernel without a bug pays nothing for it.
// All sites of one code share a routine if they pass their arguments alike.

// noticesWorthCompiling is about as many notices as Go takes in the time that compiling a routine needs.
const noticesWorthCompiling = 1 << 17

// countedArguments says where a site passes the arguments that an engine.Counter selects.
// The zero argument stands for engine.NoArg.
type countedArguments struct {
	class  [2]argument
	offset argument
}

func countedArgumentsOf(s *site, counter *engine.Counter) countedArguments {
	at := func(position int) argument {
		if position == engine.NoArg {
			return argument{}
		}
		return s.arguments[position]
	}
	class := [2]argument{at(counter.ClassArgs[0]), at(counter.ClassArgs[1])}
	return countedArguments{class, at(counter.OffsetArg)}
}

// A countingRoutine is a routine that may not be compiled yet. The threads of all launches share it.
type countingRoutine struct {
	// notices counts those that have gone to Go for want of the routine. It stops at noticesWorthCompiling.
	notices atomic.Uint64
	// entry compiles the routine, once. If that fails it returns 0, and Go goes on counting.
	entry func() uintptr
}

// entryAfter notes that more notices have gone to Go. It returns the routine's entry if it is worth having, or 0.
func (r *countingRoutine) entryAfter(notices int) uintptr {
	if r.notices.Load() < noticesWorthCompiling && r.notices.Add(uint64(notices)) < noticesWorthCompiling {
		return 0
	}
	return r.entry()
}

// countingRoutineFor returns the routine for some sites of one of the program's codes.
func (p *Program) countingRoutineFor(c *code, arguments countedArguments) *countingRoutine {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if c.counting[arguments] == nil {
		compile := func() uintptr { return p.compileCounting(c, arguments) }
		c.counting[arguments] = &countingRoutine{entry: sync.OnceValue(compile)}
	}
	return c.counting[arguments]
}

func (p *Program) compileCounting(c *code, arguments countedArguments) (entry uintptr) {
	var linked *llvm.Code
	err := onLargeStack(func() error {
		context := llvm.NewContext()
		defer context.Dispose()
		module := context.NewModule()
		function := emitCounting(context, module, featuresOf(p.target), c, arguments)
		key, size := keyOf(module, p.target)
		symbol := "count_" + string(key)
		function.Rename(symbol)
		made, err := machineCode(module, key, size, &Options{Target: p.target})
		if err == nil {
			linked, err = llvm.Link(made.file, symbol, llvm.Nobody)
		}
		return err
	})
	if err != nil {
		return 0
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.linked = append(p.linked, linked)
	return linked.Entry
}
