package image

import "strings"

// A Kind is the cl_mem_object_type of an image.
type Kind uint32

// The kinds, with the values of CL/cl.h.
const (
	Image2D Kind = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

var kinds = map[string]Kind{
	"image1d": Image1D, "image1d_array": Image1DArray, "image1d_buffer": Image1DBuffer,
	"image2d": Image2D, "image2d_array": Image2DArray, "image3d": Image3D,
}

// ParseKind returns the kind for the name of a type in OpenCL C, such as image2d_t, or 0 if there is none. It also
// reports whether the type is one for depth images.
func ParseKind(typeName string) (kind Kind, depth bool) {
	name, depth := strings.CutSuffix(strings.TrimSuffix(typeName, "_t"), "_depth")
	return kinds[name], depth
}

// Valid reports whether OpenCL has such a type of image.
func (k Kind) Valid() bool { return Image2D <= k && k <= Image1DBuffer }

// Dimensions returns the number of coordinates within one layer.
func (k Kind) Dimensions() int {
	switch k {
	case Image3D:
		return 3
	case Image2D, Image2DArray:
		return 2
	default:
		return 1
	}
}

// IsArray reports whether the image has layers.
func (k Kind) IsArray() bool { return k == Image1DArray || k == Image2DArray }
