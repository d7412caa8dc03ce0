package cl

// A launch that is retraced may have made accesses that can no longer be found, as they depended on data which has
// changed since (see footprints.go). To drop them would let a race pass in silence. So they are assumed to reach all of
// their buffers, and a rival that meets such an assumed access is reported as far as it can be:
//
//   - If the rival touches the whole buffer, there is a race unless the kernel made none of those accesses in this
//     launch. That is a warning.
//   - Otherwise the two may well have kept apart, and a note says that they were not checked.

import (
	"fmt"
	"maps"
	"slices"

	"clinic/internal/check/footprint"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/cl/order"
)

// assumeOmitted puts the accesses that retracing has left out into the histories of their buffers.
func (l *launch) assumeOmitted(omissions footprint.Omissions) {
	assume := func(c claim, b *Buffer, parameter string) {
		who := l.event.commandInfo()
		who.kernel = l.code.Name
		who.buffer = b
		who.parameter = parameter
		who.assumed = true
		c.storage.history.Insert(access{Who: who, Stamp: l.event.stamp, Write: c.write, Bytes: memory.Set{c.bytes}})
	}
	for _, i := range slices.Sorted(maps.Keys(omissions.Params)) {
		if b := l.args[i].buffer; b != nil && !l.args[i].released && b.storage != nil {
			assume(b.wholeClaim(omissions.Params[i]&ir.Writes != 0), b, l.code.Params[i].Name)
		}
	}
	for _, c := range l.foundClaims {
		assume(c, nil, "")
	}
}

// reportAssumedRace is called if an access conflicts with an assumed one, and with no known one of the same launch.
func (p *Platform) reportAssumedRace(own access, race order.Race[commandInfo]) {
	assumed := race.With
	// Of a buffer that a stored pointer leads to, it is not even known whether the kernel writes it.
	if assumed.Who.buffer == nil || !own.Bytes.Contains(assumed.Bytes) {
		p.Reporter.Note(fmt.Sprintf("%s and %s share a buffer and nothing orders them, but they were not checked for a "+
			"race, as the bytes that %[1]s touched depended on data that has changed", assumed.Who, own.Who))
		return
	}
	f := commandRace(own, assumed, race.Bytes)
	f.Severity = finding.Warning
	f.Detail = fmt.Sprintf("%s %s all of it; which bytes %s touched depended on data that has changed",
		own.Who, verb(own.Write), assumed.Who)
	p.report(f, own.Who.at)
}
