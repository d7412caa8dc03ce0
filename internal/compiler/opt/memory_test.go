package opt_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/opt"
)

func parseKernel(t *testing.T, body string) *ir.Function {
	t.Helper()
	const start = `func k() {
		object @in global align 4 param 0 buffer
		object @out global align 4 param 1 buffer
		object @tile local size 64 align 4
		entry:; g:i64 = globalid[0]; c:i1 = ult g, 4; `
	return irtest.Parse(t, strings.ReplaceAll(start+body, "; ", "\n")+"\nreturn\n}")[0]
}

// used returns the value that the kernel's notice uses, once the result of a pass has been verified.
func used(t *testing.T, f *ir.Function) *ir.Value {
	t.Helper()
	if err := ir.Verify(f); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	for v := range f.Values {
		if v.Op == ir.Notify {
			return v.Args[1]
		}
	}
	t.Fatal("the notice is gone")
	return nil
}

// writesClobber are rules under which every access is plain, and only a write to its own object changes it.
var writesClobber = opt.MemoryRules{
	Plain:    func(*ir.Value) bool { return true },
	Clobbers: func(v, access *ir.Value) bool { return v.Op == ir.Write && v.Args[0] == access.Args[0] },
}

func TestHoisting(t *testing.T) {
	const read = "at:i64 = mul g, 4; x:i32 = read @in, at, true; notify[use] true, x"
	for name, c := range map[string]struct {
		body           string
		exact, assumed bool // the read leaves the loop under HoistReads, and under writesClobber
	}{
		"an invariant read":         {read, true, true},
		"a write to local memory":   {read + "; write @tile, i, true, x", true, true},
		"a write to another buffer": {read + "; write @out, i, true, x", false, true},
		"a write to the buffer":     {read + "; write @in, i, true, x", false, false},
		"a barrier":                 {read + "; barrier 1", false, true},
		"an atomic operation":       {read + "; y:i32 = update[add] @tile, 0, true, x, 0", false, true},
		"another, volatile read":    {read + "; y:i32 = read[volatile] @out, 0, true", false, true},
		"a read in lockstep":        {strings.Replace(read, "read", "read[lockstep]", 1), false, true},
		"an offset that moves":      {strings.Replace(read, "mul g", "mul i", 1), false, false},
		"a read in some rounds":     {"branch c, some, all; some:; " + read + "; jump all; all:", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			hoisted := func(pass func(*ir.Function)) bool {
				f := parseKernel(t, `jump head; head:; i:i64 = phi entry: 0, latch: next; `+c.body+`; jump latch
					latch:; next:i64 = add i, 4; more:i1 = ult next, g; branch more, head, end; end:`)
				pass(f)
				return used(t, f).Block == f.Blocks[0]
			}
			if got := hoisted(opt.HoistReads); got != c.exact {
				t.Errorf("HoistReads: hoisted is %v", got)
			}
			if got := hoisted(func(f *ir.Function) { opt.HoistInvariants(f, writesClobber) }); got != c.assumed {
				t.Errorf("HoistInvariants: hoisted is %v", got)
			}
		})
	}
}

func TestAHoistedReadTestsItsBoundsAgain(t *testing.T) {
	f := parseKernel(t, `jump head; head:; branch c, body, end
		body:; x:i32 = read @in, g, true; notify[use] true, x; jump head; end:`)
	opt.HoistReads(f)
	opt.Simplify(f)
	if read := used(t, f); read.Block != f.Blocks[0] || read.Args[2].Op == ir.Const {
		t.Errorf("the read must come first, with a condition:\n%v", f)
	}
}

func TestReuse(t *testing.T) {
	const first, again = "x:i32 = read @in, g, true; ", "y:i32 = read @in, g, true; notify[use] true, y"
	const fork, join = "branch c, side, join; side:; ", "jump join; join:; "
	for name, c := range map[string]struct {
		body           string
		exact, assumed bool // the second read goes under ReuseReads, and under writesClobber
	}{
		"twice":                     {first + again, true, true},
		"a write to another buffer": {first + "write @out, 0, true, x; " + again, false, true},
		"a write to the buffer":     {first + "write @in, 0, true, x; " + again, false, false},
		"a fence between":           {first + "fence[release] 2; " + again, false, true},
		"a read in lockstep":        {first + strings.Replace(again, "read", "read[lockstep]", 1), false, true},
		"another condition":         {strings.Replace(first, "true", "c", 1) + again, false, false},
		"after a join":              {first + fork + join + again, true, false},
		"on one way only":           {fork + first + join + again, false, false},
		"after a loop":              {"jump head; head:; " + first + "branch c, head, end; end:; " + again, false, true},
		"after a write":             {"write @in, g, true, 7:i32; " + again, false, true},
		"a write that may not run":  {"write @in, g, c, 7:i32; " + strings.Replace(again, "true", "c", 1), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			reused := func(pass func(*ir.Function)) bool {
				f := parseKernel(t, c.body)
				before := used(t, f)
				pass(f)
				return used(t, f) != before
			}
			if got := reused(opt.ReuseReads); got != c.exact {
				t.Errorf("ReuseReads: reused is %v", got)
			}
			if got := reused(opt.Reuse{MemoryRules: writesClobber, OutOfLoops: true, Capacity: 8}.Run); got != c.assumed {
				t.Errorf("Reuse: reused is %v", got)
			}
		})
	}
}
