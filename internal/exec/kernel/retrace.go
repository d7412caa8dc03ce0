package kernel

// This file finds the footprint of a launch that has already run, by running the kernel's outline; see package
// footprint.

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"clinic/internal/check/footprint"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
	"clinic/internal/exec/pipeline"
)

// outlines are those of a program's kernels. They may be needed after the program has been released.
type outlines struct {
	sync.Mutex
	byKey    map[outlineKey]*outline
	released bool
}

type outlineKey struct {
	kernel *Kernel
	lost   string // has a 1 for each parameter whose buffer is lost, and otherwise a 0
	shared bool   // see pipeline.Recipe
}

func (key outlineKey) isLost(param int) bool { return key.lost[param] == 1 }

// An outline is what is known of a kernel's outline, given which buffers are lost.
type outline struct {
	omissions func() footprint.Omissions

	// These are set when it is first used.
	build    *Build
	reads    []bool // by parameter, whether it reads the buffer
	surveyor func() *prove.Surveyor

	// The footprints are remembered only if the outline reads no buffer.
	footprints, extents recentLaunches
}

// recentLaunches remembers what has been found for some launches, by their descriptions.
type recentLaunches map[string][]Footprint

// maxRecentLaunches bounds such a map, which then starts afresh.
const maxRecentLaunches = 64

func (recent *recentLaunches) get(launch *Launch, find func(*Launch) ([]Footprint, error)) ([]Footprint, error) {
	description := describe(launch)
	if known, found := (*recent)[description]; found {
		return known, nil
	}
	footprints, err := find(launch)
	if err != nil {
		return nil, err
	}
	if *recent == nil || len(*recent) == maxRecentLaunches {
		*recent = recentLaunches{}
	}
	(*recent)[description] = footprints
	return footprints, nil
}

// outlineFor must be called with the lock of the program's outlines.
func (k *Kernel) outlineFor(launch *Launch, lost footprint.Lost) (outlineKey, *outline) {
	key := outlineKey{kernel: k}
	flags := make([]byte, len(launch.Args))
	for i, arg := range launch.Args {
		if arg.Buffer != nil && (k.Writes(i) || lost(i)) {
			flags[i] = 1
		}
		key.shared = key.shared || arg.Buffer != nil && arg.Buffer.Shared
	}
	key.lost = string(flags)
	all := &k.program.outlines
	if all.byKey == nil {
		all.byKey = map[outlineKey]*outline{}
	}
	if all.byKey[key] == nil {
		find := func() footprint.Omissions { return footprint.FindOmissions(k.Function(), key.isLost) }
		all.byKey[key] = &outline{omissions: sync.OnceValue(find)}
	}
	return key, all.byKey[key]
}

// CanRetrace reports whether Retrace would find the whole footprint of a launch.
func (k *Kernel) CanRetrace(launch *Launch, lost footprint.Lost) bool {
	return !k.Omissions(launch, lost).Any
}

// Omissions returns the accesses of a launch that Retrace would not find.
func (k *Kernel) Omissions(launch *Launch, lost footprint.Lost) footprint.Omissions {
	k.program.outlines.Lock()
	defer k.program.outlines.Unlock()
	_, o := k.outlineFor(launch, lost)
	return o.omissions()
}

// Retrace returns as much of a launch's Result.Footprints as can be known without the contents of the lost buffers.
// The views of those need only their addresses and sizes. It changes no buffer, and nothing may change the result.
// The program may have been released.
func (k *Kernel) Retrace(launch *Launch, lost footprint.Lost) ([]Footprint, error) {
	return k.withOutline(launch, lost, func(o *outline) ([]Footprint, error) {
		if slices.Contains(o.reads, true) {
			return o.run(launch)
		}
		return o.footprints.get(launch, o.run)
	})
}

// Extents is like Retrace, but runs nothing. For each argument it gives at most one range for the reads and one for
// the writes, outside which Retrace would find nothing.
func (k *Kernel) Extents(launch *Launch, lost footprint.Lost) ([]Footprint, error) {
	return k.withOutline(launch, lost, func(o *outline) ([]Footprint, error) { return o.extents.get(launch, o.survey) })
}

func (k *Kernel) withOutline(
	launch *Launch, lost footprint.Lost, use func(*outline) ([]Footprint, error),
) (_ []Footprint, err error) {
	defer fault.Recover(&err)
	all := &k.program.outlines
	all.Lock()
	defer all.Unlock()
	if all.released {
		defer k.program.variables.Free()
		defer all.releaseBuilds()
	}
	key, o := k.outlineFor(launch, lost)
	if o.build == nil {
		if err := o.compile(key); err != nil {
			return nil, err
		}
	}
	return use(o)
}

func (o *outline) compile(key outlineKey) (err error) {
	k := key.kernel
	recipe := pipeline.Recipe{Shared: key.shared}
	recipe.Wavefront = uint64(k.WavefrontSize())
	if o.build, err = k.BuildFrom(footprint.Outline(k.Function(), key.isLost), recipe); err != nil {
		return err
	}
	o.surveyor = sync.OnceValue(func() *prove.Surveyor { return prove.NewSurveyor(o.build.Function) })
	o.reads = make([]bool, len(k.Params))
	for object := range o.build.Function.Accessed(ir.Read) {
		if object.IsBuffer() {
			o.reads[object.Param.Index] = true
		}
	}
	return nil
}

func (o *outline) bind(launch *Launch) *Bound {
	args := slices.Clone(launch.Args)
	for i, arg := range args {
		if view := arg.Buffer; view != nil && view.Allocation != nil && !o.reads[i] {
			// Binding the real memory would fetch it from a vendor's device.
			unread := *view
			unread.Allocation = memory.Placeholder(view.Allocation.Address())
			args[i].Buffer = &unread
		}
	}
	return o.build.bind(&Launch{Grid: launch.Grid, Args: args})
}

func (o *outline) survey(launch *Launch) ([]Footprint, error) {
	bound := o.bind(launch)
	defer bound.Abandon()
	marked := o.surveyor().Written(&bound.Launch)
	extents := make([]Footprint, len(launch.Args))
	for i, object := range o.build.Function.Objects {
		if object.Shadow == nil || !object.Shadow.Of.IsBuffer() || marked[i].Size() == 0 {
			continue
		}
		switch extent := &extents[object.Shadow.Of.Param.Index]; object.Shadow.Field {
		case footprint.BytesRead:
			extent.Read = marked[i : i+1]
		case footprint.BytesWritten:
			extent.Written = marked[i : i+1]
		}
	}
	return extents, nil
}

func (o *outline) run(launch *Launch) ([]Footprint, error) {
	bound := o.bind(launch)
	defer bound.Abandon()
	if _, err := bound.Run(o.build, 0, bound.Grid.GroupCount(), o.build.kernel.program.settings.Threads); err != nil {
		return nil, err
	}
	return bound.takeFootprints(), nil
}

// describe returns a text that is the same for two launches only if they can differ in nothing but the contents of
// their buffers.
func describe(launch *Launch) string {
	var text strings.Builder
	fmt.Fprint(&text, launch.Grid)
	for _, arg := range launch.Args {
		fmt.Fprintf(&text, ";%x %d %d", arg.Value, arg.Offset, arg.LocalSize)
		if view := arg.Buffer; view != nil && view.Allocation != nil {
			fmt.Fprintf(&text, " %d %d", view.Allocation.Address()+view.Offset, view.Size)
		} else if view != nil {
			text.WriteString(" released")
		}
	}
	return text.String()
}

// release is called when the program is released. It waits for an outline that is running.
func (all *outlines) release() {
	all.Lock()
	defer all.Unlock()
	all.released = true
	all.releaseBuilds()
}

func (all *outlines) releaseBuilds() {
	for _, o := range all.byKey {
		if o.build != nil {
			o.build.Release()
		}
	}
	clear(all.byKey)
}
