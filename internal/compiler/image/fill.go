package image

import (
	"encoding/binary"
	"math"

	"clinic/internal/compiler/ir"
)

// ColourSize returns the size in bytes of the colour that clEnqueueFillImage takes.
func (f Format) ColourSize() int {
	if f.Order == Depth {
		return 4
	}
	return 16
}

// Pixel converts the colour of clEnqueueFillImage to a supported format, as a kernel's write does.
func (f Format) Pixel(colour []byte) []byte {
	layout, channel := f.parts()
	var pixel []byte
	for i := range layout.Count() {
		bits := channel.encode(binary.LittleEndian.Uint32(colour[4*layout.Component(i):]))
		pixel = append(pixel, binary.LittleEndian.AppendUint64(nil, bits)[:channel.Size]...)
	}
	return pixel
}

// encode converts one component of a colour, which is a 32-bit integer or float, to the channel's type. It saturates.
func (c Channel) encode(bits uint32) uint64 {
	greatest := c.Greatest()
	x := math.Float32frombits(bits)
	switch {
	case c.Class == UnsignedInteger:
		return min(uint64(bits), greatest)
	case c.Class == SignedInteger:
		return uint64(max(min(int64(int32(bits)), int64(greatest)), ^int64(greatest)))
	case c.Type == Half:
		return ir.Evaluator(ir.FloatToHalf, ir.I16, ir.F32)(uint64(bits), 0, 0)
	case c.Type == Float:
		return uint64(bits)
	case math.IsNaN(float64(x)):
		return 0
	}
	least := 0.0
	if c.Class == SignedNormalised {
		least = -float64(greatest) - 1
	}
	scaled := math.RoundToEven(float64(x * float32(greatest)))
	return uint64(int64(max(min(scaled, float64(greatest)), least)))
}
