package vliw

import (
	"maps"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
)

// A translator emits the IR for a listing, as one work-item runs it. The GPU's mask of active lanes becomes a
// condition that guards the code, and its stack of masks becomes a list of earlier conditions.
type translator struct {
	*amd.Machine
	level
	outer []level // one for each loop that is open
	exit  *ir.Block
}

// A level is the state of the program's body, or of a loop's.
type level struct {
	active *ir.Value   // an I1, which holds wherever code is being emitted
	skip   *ir.Block   // where the inactive work-items rejoin; nil if all are active
	saved  []*ir.Value // the stack of masks
	loop   *loop
}

type loop struct {
	pos          *ir.Pos
	start, after *ir.Block
}

// A clauseKind says which instructions may follow a control-flow instruction.
type clauseKind uint8

const (
	noClause clauseKind = iota
	aluClause
	textureClause
	gdsClause
)

type controlOpcode struct {
	clause clauseKind
	arity  int
	emit   func(*translator, *control)
}

var controlOpcodes = func() map[string]*controlOpcode {
	nothing := func(*translator, *control) {}
	alu := func(emit func(*translator, *control)) *controlOpcode {
		return &controlOpcode{clause: aluClause, emit: emit}
	}
	clause := func(t *translator, c *control) { t.narrow(t.aluClause(c)) }
	popAfter := func(count int) *controlOpcode {
		return alu(func(t *translator, c *control) {
			t.aluClause(c)
			t.pop(count)
		})
	}
	table := map[string]*controlOpcode{
		"ALU": alu(clause),
		"ALU_PUSH_BEFORE": alu(func(t *translator, c *control) {
			t.push(c)
			clause(t, c)
		}),
		"ALU_ELSE_AFTER": alu(func(t *translator, c *control) {
			clause(t, c)
			t.otherwise(c)
		}),
		"ALU_POP_AFTER":  popAfter(1),
		"ALU_POP2_AFTER": popAfter(2),
		"ALU_BREAK":      alu(func(t *translator, c *control) { t.leaveUnless(t.aluClause(c), t.innermost(c).after) }),
		"ALU_CONTINUE":   alu(func(t *translator, c *control) { t.leaveUnless(t.aluClause(c), t.innermost(c).start) }),
		"TEX":            {clause: textureClause, emit: (*translator).fetchClause},
		"VTX":            {clause: textureClause, emit: (*translator).fetchClause},
		"GDS":            {clause: gdsClause, emit: (*translator).fetchClause},

		"PUSH": {emit: (*translator).push},
		"POP":  {emit: func(t *translator, c *control) { t.pop(max(c.count(""), c.count("POP_CNT"))) }},
		"ELSE": {emit: (*translator).otherwise},
		// A jump only saves time, by passing over code in which no lane is active.
		"JUMP": {emit: nothing},

		"LOOP_DX10":  {emit: (*translator).startLoop},
		"LOOP_NO_AL": {emit: (*translator).startLoop},
		"ENDLOOP":    {emit: (*translator).endLoop},
		"BREAK":      {emit: func(t *translator, c *control) { t.Leave(t.innermost(c).after) }},
		"CONTINUE":   {emit: func(t *translator, c *control) { t.Leave(t.innermost(c).start) }},

		"WAIT_ACK": {emit: func(t *translator, _ *control) { t.Fence(ir.FenceGlobal, ir.AcquireRelease) }},
		"NOP":      {emit: nothing},
		"END":      {emit: func(t *translator, _ *control) { t.Leave(t.exit) }},
	}
	maps.Copy(table, storeOpcodes())
	return table
}()

// kernel emits the whole listing. The hardware starts it with the local id in R0 and the group's id in R1.
func (t *translator) kernel(flow []*control) {
	for d := range 3 {
		t.Write("R0", d, t.Grid(ir.LocalID, d))
		t.Write("R1", d, t.Grid(ir.GroupID, d))
	}
	t.active = t.Func.Bool(true)
	t.exit = t.Func.NewBlock()
	before, after := map[int]int{}, map[int]int{} // the depth of the stack at each instruction, by its number
	for _, c := range flow {
		t.At(c.pos)
		before[c.number] = len(t.saved)
		c.emit(t, c)
		after[c.number] = len(t.saved)
		before[c.number+1] = len(t.saved)
	}
	if t.loop != nil {
		amd.Refuse(t.loop.pos, "this loop has no ENDLOOP")
	}
	t.rejoin()
	t.Enter(t.exit)

	// The translation ignores the targets of jumps, which is right only if they agree with the stack of masks.
	for _, c := range flow {
		if c.name != "JUMP" && c.name != "ELSE" || !c.has("ADDR") {
			continue
		}
		target := c.count("ADDR")
		depth, exists := before[target]
		if !exists || target <= c.number || depth != after[c.number]-c.count("POP_CNT") {
			amd.Refuse(&c.pos, "this %s does not lead forwards to where the stack of masks is as it leaves it", c.name)
		}
	}
}

// rejoin ends the guarded code.
func (t *translator) rejoin() {
	if t.skip != nil {
		t.Enter(t.skip)
	}
	t.skip = nil
}

// guard starts code for the work-items where a condition holds.
func (t *translator) guard(active *ir.Value) {
	t.active = active
	if !active.IsConst(1) {
		t.skip = t.Func.NewBlock()
		t.LeaveIf(t.Not(active), t.skip)
	}
}

// A decision is an instruction's change to the active mask: the condition under which the work-item stays active.
type decision struct {
	stays *ir.Value
	pos   *ir.Pos
}

// narrow applies a decision to the active mask. A nil decision changes nothing.
func (t *translator) narrow(d *decision) {
	if d == nil {
		return
	}
	t.Pos = d.pos
	stays := d.stays
	guarded := t.skip != nil
	t.rejoin()
	if guarded {
		stays = t.Phi(ir.I1, t.Func.Bool(false), stays)
	}
	t.guard(stays)
}

func (t *translator) leaveUnless(d *decision, to *ir.Block) {
	if d != nil {
		t.Pos = d.pos
		t.LeaveIf(t.Not(d.stays), to)
	}
}

func (t *translator) push(*control) { t.saved = append(t.saved, t.active) }

func (t *translator) pop(count int) {
	if count > len(t.saved) {
		t.Refuse("this pops more masks than were pushed")
	}
	if count > 0 {
		t.rejoin()
		t.guard(t.saved[len(t.saved)-count])
		t.saved = t.saved[:len(t.saved)-count]
	}
}

// otherwise emits an ELSE. The work-items that were active at the last push, and are inactive here, become the
// active ones.
func (t *translator) otherwise(c *control) {
	if len(t.saved) == 0 {
		t.Refuse("%s needs a mask that was pushed before", c.name)
	}
	t.rejoin()
	t.guard(t.Op(ir.And, t.saved[len(t.saved)-1], t.Not(t.active)))
}

func (t *translator) innermost(c *control) *loop {
	if t.loop == nil {
		amd.Refuse(&c.pos, "this %s is in no loop", c.name)
	}
	return t.loop
}

func (t *translator) startLoop(*control) {
	t.outer = append(t.outer, t.level)
	t.level = level{active: t.Func.Bool(true), loop: &loop{t.Pos, t.Func.NewBlock(), t.Func.NewBlock()}}
	t.Enter(t.loop.start)
}

func (t *translator) endLoop(c *control) {
	l := t.innermost(c)
	if len(t.saved) > 0 {
		t.Refuse("the loop pushes more masks than it pops")
	}
	t.Leave(l.start)
	t.rejoin() // a work-item that is no longer active has nothing more to do in the loop
	t.Enter(l.after)
	t.level = t.outer[len(t.outer)-1]
	t.outer = t.outer[:len(t.outer)-1]
}
