// Package model works out what a GPU would do with a launch, and how long it would take. It is the core of
// 'clinic profile'.
//
// Package code optimises the kernel as a vendor's compiler would, and divides it into steps: runs of instructions, of
// which only the last may be an access, a branch or a barrier. The model then works in four stages:
//
//  1. The interpreter runs a sample of the launch's groups as wavefronts (sample.go). It writes to copies, so the
//     program's memory does not change. Each step that a wavefront runs is counted (count.go, request.go).
//  2. The steps are replayed through simulated caches (lookup.go, cache.go), on a clock that follows the dependences
//     between instructions (clock.go).
//  3. The counts are scaled up to the whole launch (misses.go), and turned into a load on each resource of the chip,
//     such as its memory or its float pipelines (estimate.go). The time is a little more than the greatest load
//     (load.go).
//  4. The time is estimated again without each problem that was found, which gives the advice (advice.go).
//
// A unit is the part of the chip that holds a group: an SM, a compute unit or an Xe core. A request is one access by
// all active lanes of a wavefront. A site is a line of source together with the chain of calls that leads to it.
package model

import (
	"cmp"
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/device"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
	"clinic/internal/tool/profile/model/sandbox"
)

// A Program is one variant of a kernel, compiled for a device.
type Program struct {
	device   *device.Device
	hardware *device.Hardware
	kernel   *kernel.Kernel
	code     *code.Code
	probed   engine.Program
	yields   *opt.Yields // nil unless the kernel may wait

	issue     []float64   // how many of the hardware's instructions each step issues
	latencies [][]float64 // of each instruction of each step, in cycles
}

// Compile prepares a kernel for the launches that have some traits.
func Compile(k *kernel.Kernel, traits sandbox.Traits, d *device.Device) (*Program, error) {
	c, err := code.Compile(sandbox.Function(k, traits), k.Pos, traits.Aliased)
	if err != nil {
		return nil, err
	}
	d = new(*d)
	d.WavefrontSize = cmp.Or(k.RequiredSubGroupSize, d.WavefrontSize)
	p := &Program{device: d, hardware: &d.Hardware, kernel: k, code: c}
	for _, step := range c.Steps {
		issue := 0.0
		latencies := make([]float64, len(step.Instructions))
		for i, in := range step.Instructions {
			issue += in.Instructions()
			latencies[i] = in.Depth*float64(p.hardware.ArithmeticLatency) +
				min(in.Special, 2)*float64(p.hardware.SpecialLatency)
		}
		if step.Kind == code.Memory {
			issue++
		}
		p.issue = append(p.issue, issue)
		p.latencies = append(p.latencies, latencies)
	}
	yielding, yields := opt.AddYields(c.Probed, traits.Aliased)
	p.yields = yields
	p.probed, err = interp.CompileProbed(yielding, d.WavefrontSize)
	return p, err
}

// Signature returns a string that identifies all that the model sees of a launch, apart from the contents of memory.
// Launches with the same signature have the same result, unless readsData says that those contents matter.
func (p *Program) Signature(launch *kernel.Launch) (signature string, readsData bool) {
	text := fmt.Append(nil, launch.Grid)
	for _, o := range p.code.Probed.Objects {
		decisive := p.code.Decisive[o]
		readsData = readsData || decisive && (o.Space == ir.Global || o.IsBuffer())
		if o.Param == nil {
			continue
		}
		arg := &launch.Args[o.Param.Index]
		text = fmt.Append(text, ";", arg.LocalSize, arg.Offset)
		if arg.Buffer != nil {
			text = fmt.Append(text, " ", arg.Buffer.Offset%p.hardware.Line, arg.Buffer.Size)
		}
		if decisive {
			text = append(text, arg.Value...)
		}
	}
	return string(text), readsData
}

// A Result is the model's estimate for one launch, with the sampled wavefronts' bars for the timeline.
type Result struct {
	data.Model
	Wavefronts []data.Span
}

// A Locator turns a position in the IR into the file and line that the user knows.
type Locator func(*ir.Pos) data.Place

// Run models a launch, which must not have run yet. It returns nil if the launch was asked to stop meanwhile.
func (p *Program) Run(launch *kernel.Launch, effort Effort, locate Locator) (*Result, error) {
	r, err := p.start(launch, effort)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.sample()
	if r.launchStop.Requested() {
		return nil, nil
	}
	return newEstimate(r).result(locate), nil
}

// A run is the state of the model while it goes through one launch. It is also the engine.Host of the interpreter.
type run struct {
	*Program
	*sandbox.Sandbox
	runner     engine.Runner
	launchStop *engine.Stop // the real launch's; the sandbox has another, which cuts one group short
	shape      data.Shape

	groups     uint64 // in the launch
	unitGroups uint64 // how many of them the busiest unit runs
	resident   uint64 // how many of those it holds at once

	sampler
	addresses addressSpace
	caches    caches
	tallies   []tally // by step
	request   request // the latest one; it is reused to spare allocations

	group      uint64 // the running one
	wavefronts []wavefront
	clock      groupClock
	tracer     *tracer // nil unless tracing
}

func (p *Program) start(launch *kernel.Launch, effort Effort) (*run, error) {
	box, err := sandbox.New(p.kernel, p.code.Probed, launch)
	if err != nil {
		return nil, err
	}
	box.Stop = new(engine.Stop)
	d := p.device
	size := launch.Grid.GroupSize()
	sites := len(p.code.Sites)
	r := &run{
		Program:    p,
		Sandbox:    box,
		launchStop: launch.Stop,
		groups:     launch.Grid.GroupCount(),
		sampler:    sampler{Effort: effort},
		tallies:    make([]tally, len(p.code.Steps)),
		clock:      groupClock{stalls: make([]float64, sites), allStalls: make([]float64, sites)},
		wavefronts: make([]wavefront, p.kernel.SubGroupCount(size)),
	}
	for i := range r.wavefronts {
		r.wavefronts[i].ready = make([]moment, p.code.Values)
	}
	r.layOut()
	// A compiler spills registers if a group would otherwise not fit on a unit.
	room := p.hardware.UnitRegisters / (len(r.wavefronts) * d.WavefrontSize)
	registers := min(p.code.Registers, p.hardware.ItemRegisters, room-room%p.hardware.RegisterStep)
	r.shape = data.Shape{GroupSize: size, Registers: registers, LocalBytes: r.addresses.localSize}
	r.shape.Occupancy = p.hardware.Occupancy(d.WavefrontSize, size, registers, r.shape.LocalBytes)
	r.unitGroups = ceilDiv(r.groups, uint64(p.hardware.Units))
	r.resident = min(r.unitGroups, uint64(max(r.shape.Occupancy.Groups, 1)))
	r.caches.init(r)
	if r.runner, err = p.probed.Start(&box.Launch, r); err != nil {
		box.Close()
		return nil, err
	}
	return r, nil
}

func (r *run) close() {
	r.runner.Close()
	r.Close()
}

// Notify implements engine.Host. Like Diverged and Stopped it does nothing: the real run finds the kernel's bugs.
func (*run) Notify(*ir.Value, engine.Item, []uint64) {}

func (*run) Diverged(uint64, []*ir.Value) {}

func (*run) Stopped(engine.Item, *ir.Pos) {}

func ceilDiv(a, b uint64) uint64 { return (a + b - 1) / b }

// ratio returns a / b, or 0 if b is 0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
