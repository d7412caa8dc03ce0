package hoststack

// This file runs call frame instructions, which section 6.4 of DWARF 5 defines.

// registerCount covers the general registers and the return address, by their numbers in DWARF.
const registerCount = 32

// A rule says where a function keeps a register of its caller's.
type rule struct {
	kind       ruleKind
	offset     uintptr
	expression cursor
}

type ruleKind int

const (
	unchanged    ruleKind = iota
	lost                  // or kept in a way that this unwinder does not follow
	atOffset              // from the CFA
	atExpression          // which gives the address
)

// A row has the rules at one instruction. The canonical frame address (CFA) is the caller's stack pointer.
type row struct {
	cfaRegister, cfaOffset uintptr
	cfaExpression          cursor // in place of those, if it is not empty
	registers              [registerCount]rule
}

func (r *row) set(register uintptr, to rule) {
	if register < registerCount {
		r.registers[register] = to
	}
}

// The instructions (DW_CFA_*). The first three have an operand in their low six bits.
const (
	cfaAdvance, cfaOffset, cfaRestore = 0x40, 0x80, 0xc0
	cfaOperandMask                    = 0x3f

	cfaNop, cfaAdvance1, cfaAdvance2, cfaAdvance4            = 0x00, 0x02, 0x03, 0x04
	cfaOffsetExtended, cfaRestoreExtended                    = 0x05, 0x06
	cfaUndefined, cfaSameValue, cfaRegister                  = 0x07, 0x08, 0x09
	cfaRememberState, cfaRestoreState                        = 0x0a, 0x0b
	cfaDefine, cfaDefineRegister, cfaDefineOffset            = 0x0c, 0x0d, 0x0e
	cfaDefineExpression, cfaExpression, cfaOffsetSigned      = 0x0f, 0x10, 0x11
	cfaDefineSigned, cfaDefineOffsetSigned                   = 0x12, 0x13
	cfaValueExpression, cfaToggleSigning, cfaSizeOfArguments = 0x16, 0x2d, 0x2e
)

// An interpreter builds the row for one instruction of a function.
type interpreter struct {
	*description
	row
	location   uintptr
	initialRow row // as the CIE leaves it
	remembered []row
}

// rowAt reports false if the description is malformed.
func (d *description) rowAt(pc uintptr) (_ *row, ok bool) {
	in := &interpreter{description: d, location: d.start}
	for _, c := range []cursor{d.initial, d.instructions} {
		in.initialRow = in.row
		for c.more() && in.location <= pc {
			in.step(&c)
		}
		if c.failed {
			return nil, false
		}
	}
	return &in.row, true
}

func (in *interpreter) step(c *cursor) {
	const deepestState = 16
	operation := c.byte()
	operand := uintptr(operation & cfaOperandMask)
	if operation > cfaOperandMask {
		operation &^= cfaOperandMask
	}
	switch operation {
	case cfaNop, cfaToggleSigning:
	case cfaSizeOfArguments:
		c.uleb()
	case cfaAdvance:
		in.location += operand * in.codeAlignment
	case cfaAdvance1, cfaAdvance2, cfaAdvance4:
		in.location += c.fixed(1<<(operation-cfaAdvance1)) * in.codeAlignment

	case cfaOffset:
		in.set(operand, rule{kind: atOffset, offset: c.uleb() * in.dataAlignment})
	case cfaOffsetExtended:
		in.set(c.uleb(), rule{kind: atOffset, offset: c.uleb() * in.dataAlignment})
	case cfaOffsetSigned:
		in.set(c.uleb(), rule{kind: atOffset, offset: c.sleb() * in.dataAlignment})
	case cfaExpression:
		in.set(c.uleb(), rule{kind: atExpression, expression: c.block(c.uleb())})
	case cfaSameValue:
		in.set(c.uleb(), rule{kind: unchanged})
	case cfaUndefined:
		in.set(c.uleb(), rule{kind: lost})
	case cfaRegister:
		in.set(c.uleb(), rule{kind: lost})
		c.uleb()
	case cfaValueExpression:
		in.set(c.uleb(), rule{kind: lost})
		c.block(c.uleb())
	case cfaRestore:
		in.restore(operand)
	case cfaRestoreExtended:
		in.restore(c.uleb())

	case cfaDefine:
		in.defineCFA(c.uleb(), c.uleb())
	case cfaDefineSigned:
		in.defineCFA(c.uleb(), c.sleb()*in.dataAlignment)
	case cfaDefineRegister:
		in.defineCFA(c.uleb(), in.cfaOffset)
	case cfaDefineOffset:
		in.cfaOffset = c.uleb()
	case cfaDefineOffsetSigned:
		in.cfaOffset = c.sleb() * in.dataAlignment
	case cfaDefineExpression:
		in.cfaExpression = c.block(c.uleb())

	case cfaRememberState:
		in.remembered = append(in.remembered, in.row)
		c.failed = len(in.remembered) > deepestState
	case cfaRestoreState:
		last := len(in.remembered) - 1
		if last < 0 {
			c.failed = true
			return
		}
		in.row = in.remembered[last]
		in.remembered = in.remembered[:last]
	default:
		c.failed = true
	}
}

func (in *interpreter) restore(register uintptr) {
	if register < registerCount {
		in.registers[register] = in.initialRow.registers[register]
	}
}

func (in *interpreter) defineCFA(register, offset uintptr) {
	in.cfaRegister = register
	in.cfaOffset = offset
	in.cfaExpression = cursor{}
}
