package cl

import (
	"math/bits"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/job"
	"clinic/internal/exec/limit"
)

// MaxDimensions is the number of dimensions that a launch may have.
const MaxDimensions = 3

// An NDRange is an index space as the host gives it. A nil slice is a NULL pointer.
// The others have Dimensions elements.
type NDRange struct {
	Dimensions            uint32
	Offset, Global, Local []uint64
}

// grid checks an index space, and chooses a local size if the host has not. It returns the zero Grid if there are no
// work-items.
func (k *Kernel) grid(r NDRange) (engine.Grid, *Error) {
	g := engine.Grid{Dimensions: int(r.Dimensions), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	if r.Dimensions < 1 || r.Dimensions > MaxDimensions {
		return g, InvalidWorkDimension.Because("work_dim is %d, but must be 1, 2 or 3", r.Dimensions)
	}
	copy(g.Offset[:], r.Offset)
	copy(g.Global[:], r.Global)
	copy(g.Local[:], r.Local)
	items := volume(g.Global)
	empty := r.Global == nil || items == 0
	switch version := k.platform.Device.OpenCL; {
	case r.Offset != nil && version < "1.1":
		return g, k.platform.needsVersion(InvalidGlobalOffset, "1.1", "a global offset").Hinting("pass NULL")
	case empty && version < "2.1":
		return g, k.platform.needsVersion(InvalidGlobalWorkSize, "2.1", "a global size that is 0 or NULL").
			Hinting("skip the launch when there is no work")
	case empty:
		return engine.Grid{}, nil
	}
	if items > maxItems {
		return g, InvalidGlobalWorkSize.Because("the global size %s has more work-items than can ever run",
			finding.Tuple(r.Global)).
			Hinting("the sizes must be an array of size_t, and none may be negative")
	}
	for d := range r.Offset {
		if g.Offset[d]+g.Global[d] < g.Offset[d] {
			return g, InvalidGlobalOffset.Because("the offset %s plus the global size %s overflows size_t",
				finding.Tuple(r.Offset), finding.Tuple(r.Global))
		}
	}
	switch required := k.Code.RequiredGroupSize; {
	case required[0] != 0 && r.Local == nil:
		g.Local = required
	case required[0] != 0 && g.Local != required:
		return g, InvalidWorkGroupSize.Because("the local size is %s, but kernel '%s' has reqd_work_group_size%s",
			finding.Tuple(r.Local), k.Code.Name, finding.Tuple(required[:]))
	case r.Local == nil && !k.platform.Options.NeedsPortableGroups() && k.Code.IgnoresGroups():
		g.Local = k.chooseRegularGroup(g.Global)
		return g, nil
	case r.Local == nil:
		g.Local = k.chooseGroup(g.Global)
	}
	return g, k.checkGroup(&g)
}

// maxItems leaves room to count work-items and groups without overflow.
const maxItems = 1 << 62

func volume(size [3]uint64) uint64 { return saturate.Product(size[:]...) }

func (k *Kernel) checkGroup(g *engine.Grid) *Error {
	local := func() string { return finding.Tuple(g.Local[:g.Dimensions]) }
	if volume(g.Local) == 0 {
		return InvalidWorkGroupSize.Because("the local size is %s, and no size may be 0", local()).
			Hinting("pass NULL to let the device choose")
	}
	if breach := limit.Group(&k.platform.Device, k.Code, g); breach != nil {
		return refusalFor(breach)
	}
	partial := k.executable.from.ForbiddenPartialGroup(k.Code, g)
	if partial == nil {
		return nil
	}
	d := partial.Dimension
	if partial.BreaksSubGroups {
		return InvalidWorkGroupSize.NotOffered(job.BrokenSubGroups).
			Hinting("make the global size a multiple of %d in dimension %d", g.Local[d], d)
	}
	global := finding.Tuple(g.Global[:g.Dimensions])
	return InvalidWorkGroupSize.Because("the local size %s does not divide the global size %s", local(), global).
		Hinting("round the global size up to %d in dimension %d, and have the kernel skip the extra work-items",
			(g.Global[d]/g.Local[d]+1)*g.Local[d], d)
}

// preferredGroupSize is large enough to fill vectors, and small enough to leave groups for every thread.
const preferredGroupSize = 256

// chooseGroup picks a local size that divides the global one, with whole wavefronts in a row if it can.
func (k *Kernel) chooseGroup(global [3]uint64) (local [3]uint64) {
	device := &k.platform.Device
	room := min(preferredGroupSize, k.MaxGroupSize())
	for d := range local {
		limit := min(room, device.MaxGroupShape[d])
		if d == 0 {
			local[d] = largestDivisor(global[d], limit, uint64(k.Code.WavefrontSize()))
		}
		if local[d] == 0 {
			local[d] = largestDivisor(global[d], limit, 1)
		}
		room /= local[d]
	}
	return local
}

// narrowRow is the longest row of a grid for which it pays to put several rows in a group.
const narrowRow = 64

// chooseRegularGroup picks a local size for a kernel that cannot tell, so it need not divide the global one. Machine
// code is made for one local size. There are only a few regular ones, so a grid that keeps changing needs little code.
func (k *Kernel) chooseRegularGroup(global [3]uint64) (local [3]uint64) {
	room := min(preferredGroupSize, k.MaxGroupSize())
	for d, size := range global {
		local[d] = min(room, k.platform.Device.MaxGroupShape[d])
		if d > 0 || size <= narrowRow {
			local[d] = min(local[d], 1<<bits.Len64(size-1))
		}
		room /= local[d]
	}
	return local
}

// GroupWithSubGroups returns a local size that gives a number of sub-groups, or zeros if no valid size does.
func (k *Kernel) GroupWithSubGroups(n uint64) [3]uint64 {
	local := k.Code.RequiredGroupSize
	if local[0] == 0 {
		local = [3]uint64{saturate.Product(n, uint64(k.Code.WavefrontSize())), 1, 1}
	}
	if size := volume(local); n == 0 || size > k.MaxGroupSize() || k.Code.SubGroupCount(size) != n {
		return [3]uint64{}
	}
	return local
}

// largestDivisor returns the largest multiple of step that divides n and is within a limit, or 0.
func largestDivisor(n, limit, step uint64) uint64 {
	divisor := min(n, limit) / step * step
	for divisor > 0 && n%divisor != 0 {
		divisor -= step
	}
	return divisor
}

// MaxGroupSize returns the most work-items that a group of the kernel may have.
func (k *Kernel) MaxGroupSize() uint64 { return limit.MaxGroupSize(&k.platform.Device, k.Code) }
