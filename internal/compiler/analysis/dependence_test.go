package analysis_test

import (
	"testing"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

const flows = `func k() {
  object @in global align 4 param 0 buffer
  object @out global align 4 param 1 buffer
  object @t local size 8 align 4
  object @u local size 8 align 4
entry:
  a:i32 = read @in, 0, true
  b:i32 = add a, 1
  write @t, 0, true, b // keep
  test:i1 = eq b, 0
  branch test, then, after // decide
then:
  write @u, 0, true, 1:i32 // flag
  jump after
after:
  c:i32 = phi entry: 0, then: 1
  d:i32 = read @t, 4, true
  e:i32 = read @u, 0, true
  write @out, 0, true, 7:i32 // other
  return
}`

func TestDependents(t *testing.T) {
	s := parse(t, flows)
	for through, want := range map[analysis.Through]string{
		analysis.Data:                      "a b keep test decide",
		analysis.Control:                   "a b keep test decide flag c",
		analysis.Memory:                    "a b keep test decide d",
		analysis.Control | analysis.Memory: "a b keep test decide flag c d e",
	} {
		expect(t, "dependents", s.list(analysis.DependentsOf(s.f, through, s.is("a")).Has), want)
	}
}

func TestDependentsOfAnObjectStopWhereTheyAreTold(t *testing.T) {
	s := parse(t, flows)
	d := analysis.NewDependents(s.f, analysis.Control|analysis.Memory)
	d.StopAt = s.is("test")
	d.AddObject(s.f.Objects[1])
	d.Spread(func(*ir.Value) bool { return false })
	expect(t, "dependents", s.list(d.Has), "a b keep d")
	if !d.HasObject(s.f.Objects[3]) || d.HasObject(s.f.Objects[4]) || d.Has(s.f.Const(ir.I64, 12345)) {
		t.Error("the slice must have t, but neither u nor a new value")
	}
}

func TestSlice(t *testing.T) {
	s := parse(t, flows)
	for _, c := range []struct {
		root    string
		through analysis.Through
		want    string
	}{
		{"test", analysis.Data, "a b test"},
		{"c", analysis.Data, "c"},
		{"c", analysis.Control, "a b test decide c"},
		{"d", analysis.Control, "d"},
		{"d", analysis.Memory, "a b keep d"},
		{"e", analysis.Memory, "flag e"},
		{"e", analysis.Control | analysis.Memory, "a b test decide flag e"},
	} {
		expect(t, c.root, s.listAll(analysis.NewSlicer(s.f, c.through).Slice(s.values[c.root])), c.want)
	}
	slicer := analysis.NewSlicer(s.f, analysis.Memory)
	slicer.Aliased = true
	expect(t, "with buffers that overlap", s.listAll(slicer.Slice(s.values["b"])), "a b other")
	slicer.StopAt = s.is("b")
	expect(t, "with a stop", s.listAll(slicer.Slice(s.values["test"])), "b test")
}

func TestComputedFrom(t *testing.T) {
	s := parse(t, flows)
	near := func(v *ir.Value) bool { return analysis.ComputedFrom(v, s.values["a"], 2) }
	expect(t, "within two operations", s.list(near), "a b keep test")
}

func TestConflict(t *testing.T) {
	s := parse(t, flows)
	conflicts := func(name string) string {
		return s.list(func(v *ir.Value) bool { return v.Op.IsAccess() && analysis.Conflict(s.f, s.values[name], v) })
	}
	expect(t, "a read of a buffer", conflicts("a"), "other")
	expect(t, "a write to local memory", conflicts("keep"), "keep d")
	s.values["e"].Int = ir.Volatile
	expect(t, "beside a volatile read", conflicts("a"), "e other")
}
