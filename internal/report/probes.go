package report

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
)

// Many hosts learn what a device can do by building a program that may fail, and choose another if it does. Clang's
// errors about such a probe are of no use to anyone. Only what happens later tells a probe from a mistake, so the
// launcher gets the messages, and prints them at the end unless the host has gone on to launch kernels and has ended
// well.

// maxProbeSize is the size of the largest program in the user's own files that may be a probe.
const maxProbeSize = 4096

// A heldBuild is a failed build whose messages have not been printed.
type heldBuild struct {
	Messages string
	Errors   int
	Place    string // of the first error, in brackets after a space, if it has one
	WentOn   bool   // the process launched a kernel afterwards
}

// NoteLaunch is called before each launch.
func (r *Reporter) NoteLaunch() {
	if !r.holdsBuild.Load() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holdsBuild.Store(false)
	r.record(entry{WentOn: true})
}

func (r *Reporter) hold(build *heldBuild) {
	r.record(entry{BuildError: true, Held: build})
	r.holdsBuild.Store(true)
}

// resolveHeld takes the entries of one process. It marks the held builds that a launch has followed, and drops the
// entries that say so.
func resolveHeld(entries []entry) []entry {
	wentOn := false
	for _, e := range slices.Backward(entries) {
		wentOn = wentOn || e.WentOn
		if e.Held != nil {
			e.Held.WentOn = wentOn
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.WentOn })
}

// settleHeld prints the messages of the held builds, or a note for each that was a probe. It returns the entries with
// an ordinary one for each error that it has printed.
func (c *console) settleHeld(entries []entry, status int) (settled []entry) {
	// A host that ignores the failure of a build goes on to misuse the program.
	endedWell := status == 0 && !slices.ContainsFunc(entries, func(e entry) bool {
		misuse := e.Finding.Kind == finding.APIMisuse && e.Finding.Severity == finding.Error && e.LeftOut == notLeftOut
		return misuse || e.Signal != "" || e.CutShort != ""
	})
	var probes []*heldBuild
	for _, e := range entries {
		switch {
		case e.Held == nil:
			settled = append(settled, e)
		case e.Held.WentOn && endedWell:
			probes = append(probes, e.Held)
		default:
			c.print(e.Held.Messages)
			settled = append(settled, slices.Repeat([]entry{{Time: e.Time, BuildError: true}}, e.Held.Errors)...)
		}
	}
	if len(probes) > 0 {
		c.hadProbes = true
		const format = "the program went on after %s%s; --build-messages shows what Clang said"
		c.note(fmt.Sprintf(format, finding.Plural(len(probes), "failed build"), probes[0].Place))
	}
	return settled
}
