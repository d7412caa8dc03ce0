package cl

import (
	"fmt"

	"clinic/internal/check/mistyped"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// checkTypes warns of the arguments whose bits are plainly of another type than the kernel declares. It is called as
// the launch starts to run, without the lock. All that it changes is used only here, and one launch runs at a time.
func (l *launch) checkTypes() {
	if l.execution.Unchecked || !l.event.platform.Options.Checks.Has(options.API) {
		return
	}
	judge := &l.executable.types
	for i, param := range l.code.Params {
		arg := &l.args[i]
		switch {
		case param.Kind == ir.ValueParam:
			if mistake := judge.Value(l.code, param, arg.value); mistake != nil {
				l.reportMistyped(param, "is given", mistake)
			}
		case param.Kind == ir.BufferParam && arg.buffer != nil:
			contents := l.contentsToJudge(param)
			if mistake := judge.Buffer(l.code, param, contents, engine.Volume(l.grid.Global)); mistake != nil {
				l.reportMistyped(param, "is given a buffer that is full of", mistake, creation(arg.buffer))
			}
		}
	}
}

// contentsToJudge returns the bytes of a buffer argument if no launch has yet taken them for the parameter's type, and
// otherwise nil. A buffer that changes its type and may be written could be scratch memory, with stale contents.
func (l *launch) contentsToJudge(param *ir.Param) []byte {
	b, bound := l.args[param.Index].buffer, &l.execution.Args[param.Index]
	number, before := mistyped.NumberOf(param), b.seenAs
	if number == before || number == (mistyped.Number{}) {
		return nil
	}
	b.seenAs = number
	view := bound.Buffer
	isScratch := before != (mistyped.Number{}) && l.code.Writes(param.Index)
	isOnDevice := l.event.platform.Options.On != "" // so that reading it would cost a transfer
	if isScratch || isOnDevice || view.Allocation == nil || !view.Allocation.IsWritten(view.Range()) {
		return nil
	}
	return view.Allocation.Part(view.Range(), memory.Reading)[bound.Offset:]
}

func (l *launch) reportMistyped(param *ir.Param, verb string, mistake *mistyped.Mistake, places ...finding.Related) {
	message := fmt.Sprintf("%s of kernel '%s' %s what looks like %s", describe(param), l.code.Name, verb, mistake.Type)
	f := warning(message,
		"OpenCL copies bits and converts nothing: give the host's data the type that the kernel declares", places...)
	f.Detail = fmt.Sprintf("the host seems to mean %s, and the kernel reads %s", mistake.Meant, mistake.Read)
	f.Kernel = l.code.Name
	l.event.platform.report(f, l.args[param.Index].at)
}
