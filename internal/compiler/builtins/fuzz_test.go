package builtins

import (
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
)

func FuzzFormat(f *testing.F) {
	f.Add("%d %-8.3f %#x %c %s %p %%\n", uint64(1)<<63)
	f.Add("%+08v4hlf %v2hhu %.0a %G %", uint64(stringTag+1))
	f.Fuzz(func(t *testing.T, format string, bits uint64) {
		notify := &ir.Value{Aux: ir.Notice{Text: format + "\x00"}, Args: []*ir.Value{{Type: ir.I1}, {Type: ir.I64}}}
		args := []uint64{stringTag}
		for _, kind := range []ir.Type{ir.I32, ir.F64, ir.I8, ir.F32, ir.I16, ir.I64} {
			notify.Args, args = append(notify.Args, &ir.Value{Type: kind}), append(args, bits&kind.Mask())
		}
		format, _, _ = strings.Cut(format, "\x00")
		plain, _, _ := strings.Cut(format, "%")
		if got := string(Format(notify, args)); !strings.HasPrefix(got, plain) || plain == format && got != format {
			t.Errorf("%q prints %q", format, got)
		}
	})
}

// FuzzPrototype reads the names that a program's bitcode may give its declarations.
func FuzzPrototype(f *testing.F) {
	for _, name := range []string{"_Z6vload4mPU3AS1Kf", "_Z20convert_int4_sat_rteDv4_f", "_Z3fmaDv2_dS_S_", "_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, mangled string) {
		p, _ := parsePrototype(mangled)
		if c, ok := parseConversion(p.name); ok && !strings.Contains(mangled, "convert_") {
			t.Errorf("%q is taken for %+v", mangled, c)
		}
	})
}
