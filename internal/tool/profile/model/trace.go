package model

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"path/filepath"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
)

// A tracer writes the file of --trace: what one wavefront does, in the order in which the clock replays it.
type tracer struct {
	out     *bufio.Writer
	options *options.Profile
	places  []data.Place // by site
	notes   []note       // one for each event that the clock has not yet replayed
	now     note         // that of the event being replayed
	cycle   float64      // at which the latest instruction starts
}

// A note holds the details of an event that only the trace needs.
type note struct {
	lanes  uint64
	detail string
}

// ErrNoWavefront says that a launch does not have the wavefront that Trace was asked to follow.
var ErrNoWavefront = errors.New("there is no such wavefront to trace")

// Trace writes what the wavefront that the options name does in a launch, with its group alone on the chip.
func (p *Program) Trace(out io.Writer, launch *kernel.Launch, o *options.Profile, effort Effort, locate Locator) error {
	r, err := p.start(launch, effort)
	if err != nil {
		return err
	}
	defer r.close()
	t := &tracer{out: bufio.NewWriter(out), options: o}
	for _, pos := range p.code.Sites {
		t.places = append(t.places, locate(pos))
	}
	if o.Traced.Group >= r.groups || o.Traced.Number >= uint64(len(r.wavefronts)) {
		return fmt.Errorf("%w: the last of '%s' is %d:%d",
			ErrNoWavefront, p.kernel.Name, r.groups-1, len(r.wavefronts)-1)
	}
	fmt.Fprintf(t.out, "# %s on %s: wavefront %d of group %d\n",
		p.kernel.Name, p.device.Name, o.Traced.Number, o.Traced.Group)
	fmt.Fprintln(t.out, "# cycle\tplace\tlanes\tevent\twhat")
	r.tracer = t
	r.runGroup(o.Traced.Group)
	if r.cutShort {
		fmt.Fprintln(t.out, "# the group ran so long that it was cut short")
	}
	return t.out.Flush()
}

func (t *tracer) follows(wavefront int) bool {
	return t != nil && uint64(wavefront) == t.options.Traced.Number
}

func (t *tracer) note(r *run, step *code.Step, lanes, taken uint64) {
	n := note{lanes: lanes}
	switch {
	case step.Kind == code.Memory:
		n.detail = r.describeRequest(step.Access, lanes)
	case step.Kind == code.Branch && taken != 0 && taken != lanes:
		n.detail = fmt.Sprintf(": diverges into %x and %x", taken, lanes&^taken)
	}
	t.notes = append(t.notes, n)
}

func (r *run) describeRequest(a *code.Access, lanes uint64) string {
	q := &r.request
	text := &strings.Builder{}
	fmt.Fprint(text, q.space)
	if a.Object != nil && a.Object.Name != "" {
		fmt.Fprintf(text, " '%s'", a.Object.Name)
	}
	fmt.Fprintf(text, ", passes %d, addresses", q.passes)
	for ; lanes != 0; lanes &= lanes - 1 {
		fmt.Fprintf(text, " %#x", q.byLane[bits.TrailingZeros64(lanes)])
	}
	return text.String()
}

// instruction traces instruction i of a step, whose operands are ready at the given cycle. A control instruction also
// waits for latest, which is when the last of the instructions before it started.
func (t *tracer) instruction(r *run, step *code.Step, i int, cycle, latest float64) {
	if i == 0 {
		t.now = t.notes[0]
		t.notes = t.notes[1:]
	}
	in := &step.Instructions[i]
	last := i == len(step.Instructions)-1
	t.cycle = cycle
	if in.Control > 0 {
		t.cycle = max(cycle, latest)
	}
	switch {
	case last && step.Kind == code.Memory:
		t.print(r, in.Site, options.TraceInstructions, in.Name)
		t.print(r, in.Site, options.TraceMemory, in.Name+" "+t.now.detail)
	case last && step.Kind == code.Branch:
		t.print(r, in.Site, options.TraceInstructions, in.Name+t.now.detail)
	case in.Instructions() > 0:
		t.print(r, in.Site, options.TraceInstructions, in.Name)
	}
}

func (t *tracer) translation(r *run, step int, address uint64, hit bool) {
	page := r.hardware.Page
	text := fmt.Sprintf("%#x is %#x in page %#x, TLB %s", address, address%page, address/page, outcome(hit))
	t.print(r, r.code.Steps[step].Last().Site, options.TraceTranslations, text)
}

func (t *tracer) sectors(r *run, step int, all, l1Hits int) {
	text := fmt.Sprintf("transactions %d", all)
	if r.code.Steps[step].Access.Mode == ir.Reads {
		text += fmt.Sprintf(", L1 hits %d", l1Hits)
	}
	t.print(r, r.code.Steps[step].Last().Site, options.TraceMemory, text)
}

func outcome(hit bool) string {
	if hit {
		return "hit"
	}
	return "miss"
}

func (t *tracer) print(r *run, site int, event options.TraceEvent, what string) {
	if place := t.places[site]; t.options.Traces(event, place.Line) {
		fmt.Fprintf(t.out, "%.0f\t%s:%d\t%0*x\t%s\t%s\n", t.cycle, filepath.Base(place.File), place.Line,
			(r.device.WavefrontSize+3)/4, t.now.lanes, strings.TrimSuffix(string(event), "s"), what)
	}
}
