package expr

import (
	"fmt"
	"strings"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// An Image describes an image argument of the kernel.
type Image struct {
	TypeName string
	Kind     image.Kind
	image.Description
}

// DescribeImage makes the block the pixels of an image, if that is what a parameter takes. The value is the argument's.
func (b *Block) DescribeImage(param *ir.Param, value []byte) {
	if param.Kind != ir.ImageParam {
		return
	}
	kind, _ := image.ParseKind(param.ImageType)
	if description, err := image.DecodeDescription(value, kind, uint64(len(b.Bytes))); err == nil {
		b.Image = &Image{TypeName: param.ImageType, Kind: kind, Description: description}
		b.Type = b.Image.Pixels()
	}
}

func (i *Image) coordinates() int {
	if i.Kind.IsArray() {
		return i.Kind.Dimensions() + 1
	}
	return i.Kind.Dimensions()
}

func (i *Image) String() string {
	sizes := make([]string, i.coordinates())
	for d := range sizes {
		sizes[d] = fmt.Sprint(i.Size[d])
	}
	return fmt.Sprintf("%s, %s, %s", strings.Join(sizes, "x"), orderNames[i.Order], channelNames[i.Type])
}

// Pixels returns the type of the image's memory: nested arrays of pixels, whose channels are as they are stored. The
// last coordinate is the first index, as in image[y][x].
func (i *Image) Pixels() *ir.DataType {
	channel := i.Channel()
	kind := map[image.Class]ir.DataKind{
		image.SignedNormalised: ir.SignedData, image.SignedInteger: ir.SignedData, image.Real: ir.FloatData,
	}[channel.Class]
	t := ArrayOf(vectorOf(scalarType(kind, channel.Size), int(i.Format.Size()/channel.Size)), i.Size[0])
	for d := 1; d < i.coordinates(); d++ {
		t.Size = i.Pitch[d-1]
		t = ArrayOf(t, i.Size[d])
	}
	return t
}

// imageSize returns a function such as get_image_width, which gives one of an image's sizes.
func imageSize(dimension int) function {
	return function{1, func(c *evaluator, args []Value) Value {
		pixels, isImage := pixelsOf(c, args[0])
		if !isImage {
			fail("an image is needed, not %s", spell(args[0].Type))
		}
		if dimension >= pixels.block.Image.Kind.Dimensions() {
			fail("an %s has no such size", pixels.block.Image.TypeName)
		}
		return number(intType, pixels.block.Image.Size[dimension])
	}}
}

// pixelsOf returns the pixels of a value that is an image. Such a value points to a pair of pointers, of which the
// first points to the pixels.
func pixelsOf(scope Scope, v Value) (pixels Value, isImage bool) {
	if v.Type.Kind != ir.OpaqueData || v.Type.Size != pointerSize {
		return Value{}, false
	}
	pair := load(scope, v)[0]
	if pair.origin == nil || pair.bits != pair.origin.Address || !pair.origin.holds(0, pointerSize) {
		return Value{}, false
	}
	block := load(scope, Place(pair.origin, 0, pointerTo(nil)))[0].origin
	if block == nil || block.Image == nil {
		return Value{}, false
	}
	return Place(block, 0, block.Type), true
}

var orderNames = map[image.Order]string{
	image.R: "CL_R", image.A: "CL_A", image.RG: "CL_RG", image.RA: "CL_RA",
	image.RGBA: "CL_RGBA", image.BGRA: "CL_BGRA", image.ARGB: "CL_ARGB", image.ABGR: "CL_ABGR",
	image.Intensity: "CL_INTENSITY", image.Luminance: "CL_LUMINANCE", image.Depth: "CL_DEPTH",
}

var channelNames = map[image.Type]string{
	image.SNorm8: "CL_SNORM_INT8", image.SNorm16: "CL_SNORM_INT16",
	image.UNorm8: "CL_UNORM_INT8", image.UNorm16: "CL_UNORM_INT16",
	image.Signed8: "CL_SIGNED_INT8", image.Signed16: "CL_SIGNED_INT16", image.Signed32: "CL_SIGNED_INT32",
	image.Unsigned8: "CL_UNSIGNED_INT8", image.Unsigned16: "CL_UNSIGNED_INT16", image.Unsigned32: "CL_UNSIGNED_INT32",
	image.Half: "CL_HALF_FLOAT", image.Float: "CL_FLOAT",
}

var samplerNames = map[image.Sampler]string{
	image.AddressNone:           "CLK_ADDRESS_NONE",
	image.AddressClampToEdge:    "CLK_ADDRESS_CLAMP_TO_EDGE",
	image.AddressClamp:          "CLK_ADDRESS_CLAMP",
	image.AddressRepeat:         "CLK_ADDRESS_REPEAT",
	image.AddressMirroredRepeat: "CLK_ADDRESS_MIRRORED_REPEAT",
	image.FilterNearest:         "CLK_FILTER_NEAREST",
	image.FilterLinear:          "CLK_FILTER_LINEAR",
}

func samplerText(bits uint64) string {
	s := image.Sampler(bits)
	return fmt.Sprintf("CLK_NORMALIZED_COORDS_%s | %s | %s", strings.ToUpper(fmt.Sprint(s&image.Normalised != 0)),
		samplerNames[s&image.AddressMask], samplerNames[max(s&image.FilterLinear, image.FilterNearest)])
}
