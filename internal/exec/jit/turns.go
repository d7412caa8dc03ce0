package jit

import (
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// This file is the runner's part in running a kernel that has an ir.Yield. The code's part is in emit_yields.go.

// A turnState is what the code of such a kernel keeps of its group from one call to the next.
type turnState struct {
	engine.Turn
	number uint64 // how often the code has been called for the group
	paused uint64 // how many vectors have paused

	// These are the variables of runRegions; see barrierPhase.
	due, anyBits, allBits uint16
	diverged              bool
}

// A pauseRecord is a part of the scratch memory that says where a vector has paused.
type pauseRecord struct {
	yield  uint64 // 1 more than the Int of the Yield, or 0 if the vector has not paused
	region uint64
	lanes  uint64 // the mask of those that have come to the Yield
	idle   uint64 // 1 for engine.Pause.Idle
	yields uint64 // how many Yields the vector has come to in this turn
}

// pauseRecords returns the record of each vector, or nil if the running code never pauses.
func (r *runner) pauseRecords() []pauseRecord {
	array := r.code.scratch.pauses
	if array.stride == 0 {
		return nil
	}
	return unsafe.Slice((*pauseRecord)(unsafe.Pointer(&r.scratch[array.start])), len(r.code.vectorItems))
}

// Begin implements engine.Runner.
func (r *runner) Begin(group uint64) {
	r.prepare(r.program.main, group, group+1)
	r.frame.turn = turnState{allBits: ^uint16(0)}
	clear(r.pauseRecords())
}

// TakeTurn implements engine.Runner.
func (r *runner) TakeTurn(asked engine.Turn, pauses []engine.Pause) (_ []engine.Pause, ok bool) {
	turn, records := &r.frame.turn, r.pauseRecords()
	if turn.number > 0 && r.launch.Stop.Requested() {
		r.reportStop(&site{kind: stopAtBarrier}, r.frame.first, 0, 0)
		return pauses, false
	}
	turn.Turn = asked
	for i := range records {
		records[i].yields = 0
	}
	for again := true; again; again = turn.paused > 0 && turn.diverged && r.chooseOverdueRegion() {
		if !r.callCode() {
			return pauses, false
		}
		turn.number++
	}
	for vector := range records {
		if records[vector].yield != 0 {
			pauses = append(pauses, r.pauseOf(vector))
		}
	}
	return pauses, true
}

// chooseOverdueRegion is for a group whose work-items have gone on from different barriers. One of them may wait for
// another that is in another region. It makes a region due that has not had its turn, and reports whether there is one.
func (r *runner) chooseOverdueRegion() (found bool) {
	turn, records := &r.frame.turn, r.pauseRecords()
	r.forEachItem(r.frame.first, func(_ engine.Item, vector uint64, _ int, state uint64) {
		record := &records[vector]
		inPhase := state != 0 && state&oddPhase == uint64(turn.due)&oddPhase
		mayRun := record.yield == 0 || record.yields == 0 && record.region == state&^oddPhase
		if inPhase && mayRun && !found {
			found = true
			turn.due = uint16(state)
		}
	})
	return found
}

func (r *runner) pauseOf(vector int) engine.Pause {
	record := &r.pauseRecords()[vector]
	first := engine.Item{Group: r.frame.first, Local: r.code.vectorItems[vector]}
	pause := engine.Pause{Yield: record.yield - 1, First: first, Idle: record.idle != 0}
	for lane := range lanesOf(record.lanes) {
		pause.Lanes |= 1 << r.code.laneItems[lane].Local // the vector may have lanes without a work-item
	}
	return pause
}

// pausedAt reports whether a lane's vector has paused. It returns the place if the lane has come there.
func (r *runner) pausedAt(vector uint64, lane int) (pos *ir.Pos, paused bool) {
	records := r.pauseRecords()
	if records == nil || records[vector].yield == 0 {
		return nil, false
	}
	if records[vector].lanes>>lane&1 != 0 {
		pos = r.code.yields[records[vector].yield-1]
	}
	return pos, true
}

// yieldPositions returns the position of each Yield of a plan, by its Int.
func yieldPositions(p *plan) map[uint64]*ir.Pos {
	positions := map[uint64]*ir.Pos{}
	for _, region := range p.Regions {
		for v := range region.Func.Values {
			if v.Op == ir.Yield {
				positions[v.Int] = v.Pos
			}
		}
	}
	return positions
}
