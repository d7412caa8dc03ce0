package compare

import (
	"fmt"
	"slices"
	"testing"

	"clinic/internal/compiler/image"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/tool/sim/simtest"
)

func wantDifferences(t *testing.T, all differences, want ...string) {
	t.Helper()
	var got []string
	for _, d := range all {
		for _, offset := range d.offsets {
			s, _ := d.scalarAt(offset)
			shown := d.describe(s)
			got = append(got, fmt.Sprintf("%s: %s, %s", shown.Element, shown.Expected, shown.Actual))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the differences are %q, and should be %q", got, want)
	}
}

func TestPaddingAndUninitialisedMemoryDoNotDiffer(t *testing.T) {
	c := compareLaunch(t, `typedef struct { char c; int n; } Cell;
		kernel void k(global Cell *cells, global int *part) { if (get_global_id(0) == 0) part[1] = -5; }`,
		"<size=16 uchar fill=0> <size=12 noinit>")
	wantDifferences(t, c.findDifferences())

	changeWord(c.objects[0], 0, 0x100)
	changeWord(c.objects[0], 3, 0x101) // two bytes of one scalar
	for i := range 3 {
		changeWord(c.objects[1], i, 1)
	}
	wantDifferences(t, c.findDifferences(), "cells[1].n: 0, 257", "part[1]: -5, -4")
}

func TestDifferencesInASubBufferAndItsParent(t *testing.T) {
	j := loadLaunch(t, "kernel void k(global int *out) { out[get_global_id(0)] = 1; }", "<size=32 fill=0>")
	j.Args[0].Buffer = &memory.View{Allocation: j.Args[0].Buffer.Allocation, Offset: 16, Size: 16}
	c := compareJob(t, j)
	changeWord(c.objects[0], 1, 7)
	changeWord(c.objects[0], 6, 7)
	wantDifferences(t, c.findDifferences(), "out[2]: 1, 8", "its parent, byte 4: 0, 7")
}

func TestTakeAndMerge(t *testing.T) {
	c := compareLaunch(t, "kernel void k(global int *out) {}", "<size=12 fill=0>")
	for i := range 3 {
		changeWord(c.objects[0], i, 1)
	}
	left := c.findDifferences()
	taken := left.take(func(_ *region, s scalar) bool { return s.offset == 4 })
	wantDifferences(t, taken, "out[1]: 0, 1")
	wantDifferences(t, left, "out[0]: 0, 1", "out[2]: 0, 1")
	taken.merge(left)
	wantDifferences(t, taken, "out[0]: 0, 1", "out[1]: 0, 1", "out[2]: 0, 1")
}

// imageLaunch writes 0.2 to each channel of an image of 2 by 2 pixels.
func imageLaunch(t *testing.T) *job.Job {
	t.Helper()
	const source = `kernel void k(write_only image2d_t out) {
		int i = get_global_id(0); write_imagef(out, (int2)(i % 2, i / 2), 0.2f); }`
	return simtest.LoadWithImage(t, source, image.Format{Order: image.RGBA, Type: image.UNorm8}, 2, 2)
}

func TestNormalisedChannelsMayDifferByOneStep(t *testing.T) {
	c := compareJob(t, imageLaunch(t))
	c.objects[0].actual[1]++
	c.objects[0].actual[8+2] += 2
	left := c.findDifferences()
	wantDifferences(t, left.take(alwaysAllowed), "out(0, 0), channel 1: 51, 52")
	wantDifferences(t, left, "out(0, 1), channel 2: 51, 53")
}
