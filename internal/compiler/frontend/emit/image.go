package emit

import "clinic/internal/compiler/ir"

// A value of an image type points to a private pair of pointers: to the pixels, and to their description.
// The pair disappears when the kernel's variables are lifted.
var pairExtent = ir.Extent{Align: ir.Ptr.Size()}

// Image returns the value of an image.
func Image(b *ir.Builder, pixels, description *ir.Object) *ir.Value {
	image := Temporary(b, 2*ir.Ptr.Size(), pairExtent.Align)
	StoreLanes(b, image, pairExtent, b.EmitAux(ir.Addr, ir.Ptr, pixels), b.EmitAux(ir.Addr, ir.Ptr, description))
	return image
}

// OpenImage takes the value of an image apart.
func OpenImage(b *ir.Builder, image *ir.Value) (pixels, description *ir.Value) {
	pair := LoadLanes(b, image, pairExtent, ir.Ptr, 2)
	return pair[0], pair[1]
}
