package compare

import (
	"errors"
	"strings"
	"testing"

	"clinic/internal/core/memory"
	"clinic/internal/opencl/foreign"
)

const copyKernel = "kernel void k(global int *out, global int *in) { out[get_global_id(0)] = in[get_global_id(0)]; }"

func TestArgumentsThatShareMemoryShareAnObject(t *testing.T) {
	j := loadLaunch(t, copyKernel, "<size=32 fill=0> <size=16 fill=0>")
	j.Args[1].Buffer = &memory.View{Allocation: j.Args[0].Buffer.Allocation, Offset: 16, Size: 16, ReadOnly: true}
	c := compareJob(t, j)
	if len(c.objects) != 1 || c.objects[0].access != foreign.ReadWrite {
		t.Fatalf("the objects are %+v", c.objects)
	}
	if out := c.bindings[0]; out.sub || !out.written {
		t.Errorf("'out' is bound as %+v", out)
	}
	in := c.bindings[1]
	if !in.sub || in.written || in.access != foreign.ReadOnly || in.Range != (memory.Range{Start: 16, End: 32}) {
		t.Errorf("'in' is bound as %+v", in)
	}
}

func TestPointerIntoMemoryGetsABufferFromThereOn(t *testing.T) {
	j := loadLaunch(t, copyKernel, "<size=24 fill=0> <size=16 fill=0>")
	j.Args[0].Buffer.Shared = true
	j.Args[0].Offset = 8
	out := compareJob(t, j).bindings[0]
	if out.sub || out.Range != (memory.Range{End: 16}) || out.object.Range != (memory.Range{Start: 8, End: 24}) {
		t.Errorf("'out' is bound as %+v, to %+v", out, out.object)
	}
}

func TestLayoutsThatADriverCannotHaveAreSkipped(t *testing.T) {
	for _, c := range []struct {
		reason, body string
		offset       uint64
		aliased      bool
	}{
		{"reaches the shared virtual memory before", "if (get_global_id(0) == 0) a[-1] = 1;", 8, false},
		{"points outside", "", 32, false},
		{"'b' and 'a' share memory", "a[get_global_id(0)] = 1;", 8, true},
	} {
		j := loadLaunch(t, "kernel void k(global int *a, global int *b) {"+c.body+"}", "<size=32 fill=0> <size=4> 0")
		j.Args[0].Buffer.Shared = true
		j.Args[0].Offset = c.offset
		if c.aliased {
			j.Args[1].Buffer = j.Args[0].Buffer
		}
		err := runOnClinic(t, j).layOut()
		if _, skipped := errors.AsType[*skip](err); !skipped || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("the error is %v, and should say %q", err, c.reason)
		}
	}
}
