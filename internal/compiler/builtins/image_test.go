package builtins_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

func bufferOf(data []byte) kernel.Arg {
	return kernel.Arg{Buffer: &memory.View{Allocation: memory.Adopt(data), Size: uint64(len(data))}}
}

func imageOf(pixels []byte, format image.Format, width uint64) kernel.Arg {
	arg := bufferOf(pixels)
	arg.Value = image.Description{Format: format, Size: [3]uint64{width, 1, 1}, Pitch: [2]uint64{width * format.Size()}}.Encode()
	return arg
}

func bytesOf(values any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func runOver(t *testing.T, k *kernel.Kernel, count int, args ...kernel.Arg) {
	t.Helper()
	grid := engine.Grid{Dimensions: 1, Global: [3]uint64{uint64(count), 1, 1}, Local: [3]uint64{1, 1, 1}}
	if _, err := k.Run(&kernel.Launch{Grid: grid, Args: args}); err != nil {
		t.Fatal(err)
	}
}

func loadWriteThenRead(t *testing.T) map[image.Class]*kernel.Kernel {
	t.Helper()
	kernels := load(t, `#define KERNEL(T, S) kernel void S(read_write image1d_t image, global T *colours) { \
    int i = get_global_id(0); write_image##S(image, i, colours[i]); colours[i] = read_image##S(image, i); }
KERNEL(float4, f) KERNEL(int4, i) KERNEL(uint4, ui)`, "-cl-std=CL3.0")
	return map[image.Class]*kernel.Kernel{
		image.Real: kernels[0], image.SignedNormalised: kernels[0], image.UnsignedNormalised: kernels[0],
		image.SignedInteger: kernels[1], image.UnsignedInteger: kernels[2],
	}
}

func classOf(f image.Format) image.Class {
	return image.Channels[slices.IndexFunc(image.Channels, func(c image.Channel) bool { return c.Type == f.Type })].Class
}

func TestKernelsWritePixelsAsTheHostFillsThem(t *testing.T) {
	t.Parallel()
	kernels, nan, infinity := loadWriteThenRead(t), float32(math.NaN()), float32(math.Inf(1))
	colours := slices.Concat(
		bytesOf([]float32{0.1, 0.5, 0.7, 1, -0.3, -1, -7, 7, nan, infinity, -infinity, 1e-7}),
		bytesOf([]int32{1, 2, 3, 4, -1, 128, -129, 256, 32768, -32769, 65536, math.MinInt32}))
	count := len(colours) / 16
	for _, format := range image.Formats(image.Image2D) {
		var want []byte
		for colour := range slices.Chunk(colours, 16) {
			want = append(want, format.Pixel(colour)...)
		}
		pixels := make([]byte, len(want))
		runOver(t, kernels[classOf(format)], count, imageOf(pixels, format, uint64(count)), bufferOf(slices.Clone(colours)))
		if !bytes.Equal(pixels, want) {
			t.Errorf("%x: got %x, want %x", format, pixels, want)
		}
	}
}

func TestColoursThatComeBack(t *testing.T) {
	t.Parallel()
	kernels := loadWriteThenRead(t)
	reals, integers := []float32{0.25, -2, 0.5, 2}, []int32{-200, 7, 70000, 300}
	for _, c := range []struct {
		order         image.Order
		typ           image.Type
		written, want any
	}{
		{image.BGRA, image.UNorm8, reals, []float32{64.0 / 255, 0, 128.0 / 255, 1}},
		{image.ARGB, image.SNorm8, reals, []float32{32.0 / 127, -1, 64.0 / 127, 1}},
		{image.RG, image.SNorm16, reals, []float32{8192.0 / 32767, -1, 0, 1}},
		{image.Luminance, image.UNorm16, reals, []float32{16384.0 / 65535, 16384.0 / 65535, 16384.0 / 65535, 1}},
		{image.Intensity, image.Half, reals, []float32{0.25, 0.25, 0.25, 0.25}},
		{image.A, image.Float, reals, []float32{0, 0, 0, 2}},
		{image.RGBA, image.Half, reals, reals},
		{image.ABGR, image.Signed8, integers, []int32{-128, 7, 127, 127}},
		{image.RGBA, image.Signed16, integers, []int32{-200, 7, 32767, 300}},
		{image.R, image.Signed32, integers, []int32{-200, 0, 0, 1}},
		{image.RA, image.Unsigned8, integers, []int32{255, 0, 0, 255}},
		{image.RGBA, image.Unsigned16, integers, []int32{65535, 7, 65535, 300}},
		{image.RGBA, image.Unsigned32, integers, integers},
	} {
		format, colour := image.Format{Order: c.order, Type: c.typ}, bytesOf(c.written)
		runOver(t, kernels[classOf(format)], 1, imageOf(make([]byte, format.Size()), format, 1), bufferOf(colour))
		if !bytes.Equal(colour, bytesOf(c.want)) {
			t.Errorf("%x: got %x, want %v", format, colour, c.want)
		}
	}
}

func TestSamplers(t *testing.T) {
	t.Parallel()
	const source = `kernel void k(image2d_t image, sampler_t given, global float *x) {
    const sampler_t sampler = %s;
    x[get_global_id(0)] = read_imagef(image, sampler, (float2)(x[get_global_id(0)], 0.5f)).x;
}`
	const nearest, linear = image.FilterNearest, image.FilterLinear
	given := load(t, fmt.Sprintf(source, "given"))[0]
	for sampler, want := range map[image.Sampler][]float32{ // at these many pixels: -1.5, 0, 0.75, 2.5, 4, 5.25
		nearest | image.AddressClampToEdge:                       {8, 8, 8, 32, 64, 64},
		nearest | image.AddressClamp:                             {0, 8, 8, 32, 0, 0},
		nearest | image.AddressClamp | image.Normalised:          {0, 8, 8, 32, 0, 0},
		nearest | image.AddressRepeat | image.Normalised:         {32, 8, 8, 32, 8, 16},
		nearest | image.AddressMirroredRepeat | image.Normalised: {16, 8, 8, 32, 64, 32},
		linear | image.AddressClampToEdge:                        {8, 8, 10, 32, 64, 64},
		linear | image.AddressClamp:                              {0, 4, 10, 32, 32, 0},
		linear | image.AddressRepeat | image.Normalised:          {32, 36, 10, 32, 36, 14},
		linear | image.AddressMirroredRepeat | image.Normalised:  {16, 8, 10, 32, 64, 40},
	} {
		for _, k := range []*kernel.Kernel{given, load(t, fmt.Sprintf(source, fmt.Sprint(sampler)))[0]} {
			x := []float32{-1.5, 0, 0.75, 2.5, 4, 5.25}
			for i := 0; sampler&image.Normalised != 0 && i < len(x); i++ {
				x[i] /= 4
			}
			results, pixels := bytesOf(x), bytesOf([]float32{8, 16, 32, 64})
			runOver(t, k, len(x), imageOf(pixels, image.Format{Order: image.R, Type: image.Float}, 4),
				kernel.Arg{Value: sampler.Encode()}, bufferOf(results))
			if _, err := binary.Decode(results, binary.LittleEndian, x); err != nil || !slices.Equal(x, want) {
				t.Errorf("sampler %#x: got %v, want %v", sampler, x, want)
			}
		}
	}
}

// The tests above use one kernel with many formats, and so show that each gets the right code.
func TestABuildHasCodeOnlyForTheFormatsOfItsImages(t *testing.T) {
	t.Parallel()
	k := loadWriteThenRead(t)[image.Real]
	pixels := imageOf(make([]byte, 4), image.Format{Order: image.RGBA, Type: image.UNorm8}, 1)
	recipe := k.RecipeFor(&kernel.Launch{Args: []kernel.Arg{pixels, bufferOf(make([]byte, 16))}})
	size := func() int {
		build, err := k.Build(recipe)
		if err != nil {
			t.Fatal(err)
		}
		return build.Function.Size()
	}
	special := size()
	recipe.Formats = ""
	if general := size(); 3*special > general {
		t.Errorf("the code for one format has %d operations, and that for all has %d", special, general)
	}
}
