package sim

import (
	"io"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
)

// FuzzParse takes each header for that of a small buffer.
func FuzzParse(f *testing.F) {
	f.Add("k.cl k 4 1 1 2 1 1\n<size=8 float range=0:0.5:0.5 dump>\n<size=2 char hex> -7f 0x10 # end")
	f.Add("\ufeffk.il\r\nk\r\n1 1 1\r\n1 1 1\r\n<null>\r\n<size=16 ulong fill=-1 ro>\r\n<size=4 noinit wo>")
	gpu := device.Default()
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parse([]byte(text))
		if err != nil {
			return
		}
		param := &ir.Param{Kind: ir.BufferParam, Type: ir.NumberType("int")}
		for _, a := range d.arguments {
			if a.null || a.size > 1<<10 || a.check(param, &gpu) != nil {
				continue
			}
			if arg, err := a.bind(param); err == nil {
				if arg.Buffer.Size != a.size {
					t.Errorf("a buffer of %d bytes has %d", a.size, arg.Buffer.Size)
				}
				a.print(io.Discard, "", arg.Buffer.Allocation.Bytes())
			}
		}
	})
}
