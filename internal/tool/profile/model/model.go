// Package model works out what a GPU would do with a launch, and how long it would take.
//
// The interpreter runs a sample of the launch's groups as wavefronts, and changes no memory. What they do is counted
// (count.go, request.go), and replayed through caches (lookup.go, cache.go) on a clock that follows dependences (clock.go). That
// gives the load on each resource of the chip (load.go), from which come the time and the advice (advice.go).
package model

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
)

// A Program is one variant of a kernel, compiled for a device.
type Program struct {
	device   *device.Device
	hardware *device.Hardware
	kernel   *kernel.Kernel
	code     *code.Code
	probed   engine.Program

	issue     []float64   // the instructions of each step
	latencies [][]float64 // of each instruction of each step, in cycles
}

// Compile prepares a kernel for the launches that need a variant.
func Compile(k *kernel.Kernel, variant kernel.Variant, d *device.Device) (*Program, error) {
	c, err := code.Compile(k.Opaque(variant), k.Pos, variant.Aliased)
	if err != nil {
		return nil, err
	}
	p := &Program{device: d, hardware: &d.Hardware, kernel: k, code: c}
	for _, step := range c.Steps {
		issue, latencies := 0.0, make([]float64, len(step.Instructions))
		for i, in := range step.Instructions {
			issue += in.Instructions()
			latencies[i] = in.Depth*float64(p.hardware.ArithmeticLatency) + min(in.Special, 2)*float64(p.hardware.SpecialLatency)
		}
		if step.Kind == code.Memory {
			issue++
		}
		p.issue, p.latencies = append(p.issue, issue), append(p.latencies, latencies)
	}
	p.probed, err = interp.CompileProbed(c.Probed, d.WavefrontSize)
	return p, err
}

// Signature identifies all that the model sees of a launch, apart from the contents of memory.
// It also reports whether those contents matter.
func (p *Program) Signature(launch *kernel.Launch) (signature string, readsData bool) {
	text := fmt.Append(nil, launch.Grid)
	for _, o := range p.code.Probed.Objects {
		decisive := p.code.Decisive[o]
		readsData = readsData || decisive && (o.Space == ir.Global || o.IsBuffer())
		if o.Param == nil {
			continue
		}
		arg := &launch.Args[o.Param.Index]
		if text = fmt.Append(text, ";", arg.LocalSize, arg.Offset); arg.Buffer != nil {
			text = fmt.Append(text, " ", arg.Buffer.Offset%p.hardware.Line, arg.Buffer.Size)
		}
		if decisive {
			text = append(text, arg.Value...)
		}
	}
	return string(text), readsData
}

// A Result is what the model makes of one launch.
type Result struct {
	data.Model
	Wavefronts []data.Span
}

// A Locator gives a position the place that a user knows it by.
type Locator func(*ir.Pos) data.Place

// Run models a launch, which must not have run yet. It returns nil if the launch's Stop came first.
func (p *Program) Run(launch *kernel.Launch, effort Effort, locate Locator) (*Result, error) {
	r, err := p.start(launch, effort)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if r.sample(); r.outer.Requested() {
		return nil, nil
	}
	return newEstimate(r).result(locate), nil
}

// A run is the model's pass over a launch. It is the host of its interpreter.
type run struct {
	*Program
	*kernel.Sandbox
	runner engine.Runner
	outer  *engine.Stop // the launch's own
	shape  data.Shape

	// How the groups are dealt out: all of them, those on the busiest unit, and those of them that it holds at once.
	groups, unitGroups, resident uint64

	sampler
	addresses addressSpace
	caches    caches
	tallies   []tally // by step
	request   request // the latest

	group      uint64
	wavefronts []wavefront
	clock      groupClock
	tracer     *tracer // nil unless tracing
}

func (p *Program) start(launch *kernel.Launch, effort Effort) (*run, error) {
	sandbox, err := p.kernel.Sandbox(p.code.Probed, launch)
	if err != nil {
		return nil, err
	}
	sandbox.Stop = new(engine.Stop)
	d, size := p.device, launch.Grid.GroupSize()
	r := &run{
		Program: p, Sandbox: sandbox, outer: launch.Stop, groups: launch.Grid.GroupCount(), sampler: sampler{Effort: effort},
		tallies:    make([]tally, len(p.code.Steps)),
		clock:      groupClock{stalls: make([]float64, len(p.code.Sites)), allStalls: make([]float64, len(p.code.Sites))},
		wavefronts: make([]wavefront, d.SubGroups(size)),
	}
	for i := range r.wavefronts {
		r.wavefronts[i].ready = make([]moment, p.code.Values)
	}
	r.layOut()
	// A compiler spills registers sooner than make a kernel that cannot start.
	room := p.hardware.UnitRegisters / (len(r.wavefronts) * d.WavefrontSize)
	registers := min(p.code.Registers, p.hardware.ItemRegisters, room-room%p.hardware.RegisterStep)
	r.shape = data.Shape{GroupSize: size, Registers: registers, LocalBytes: r.addresses.localSize}
	r.shape.Occupancy = p.hardware.Occupancy(d.WavefrontSize, size, registers, r.shape.LocalBytes)
	r.unitGroups = ceilDiv(r.groups, uint64(p.hardware.Units))
	r.resident = min(r.unitGroups, uint64(max(r.shape.Occupancy.Groups, 1)))
	r.caches.init(r)
	if r.runner, err = p.probed.Start(&sandbox.Launch, r); err != nil {
		sandbox.Close()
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

// over returns a quotient, or 0 if there is nothing to divide by.
func over(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
