package cl

import "clinic/internal/core/device"

// A variableTransfer is the work of a command that reads or writes a variable at program scope. SYCL's device_global
// needs those. Its only operand is the host's memory.
type variableTransfer struct {
	transfer
	executable *executable
}

func (t *variableTransfer) acquire(e *Event) {
	t.executable.users++
	t.transfer.acquire(e)
}

func (t *variableTransfer) release(e *Event) {
	t.transfer.release(e)
	e.platform.dropExecutable(t.executable)
}

// TransferVariable enqueues a read or a write of a part of a program's variable.
func (r *Request) TransferVariable(
	direction Direction, p *Program, name string, offset, size uint64, host Address,
) (*Event, error) {
	if err := p.platform.require(device.VariableAccess, InvalidOperation, device.VariableAccess); err != nil {
		return nil, err
	}
	if err := r.Queue.Context.owns(p, p.Context); err != nil {
		return nil, err
	}
	if p.executable == nil {
		return nil, InvalidProgramExecutable.Because("the program has not been built").withRelated(creation(p))
	}
	variable, err := p.executable.Variable(name)
	switch length := uint64(len(variable)); {
	case err != nil:
		return nil, InvalidArgValue.Because("%v", err)
	case offset > length || size > length-offset:
		return nil, InvalidValue.Because("%d bytes at offset %d do not fit in '%s', which has %d", size, offset, name, length)
	}
	onHost, err := r.sharedOperand("ptr", host, size, direction == Read)
	if err != nil {
		return nil, err
	}
	part := variable[offset:][:size]
	t := &variableTransfer{transfer{operands: []operand{onHost}, blocking: r.Blocking}, p.executable}
	t.do = func() {
		if direction == Write {
			copy(part, onHost.span())
			return
		}
		copy(onHost.span(), part)
		onHost.markWritten()
	}
	return r.enqueue(&Event{Type: direction.choose(commandRead, commandWrite)}, t)
}
