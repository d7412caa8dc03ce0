package emit

import "clinic/internal/compiler/ir"

// In the IR, a value of an image type is a pointer to a private variable that holds two pointers: one to the pixels,
// and one to their image.Description. That variable disappears when the kernel's variables are turned into SSA values.
var pairExtent = ir.Extent{Align: ir.Ptr.Size()}

// Image returns the value of an image whose pixels and description are in the given objects.
func Image(b *ir.Builder, pixels, description *ir.Object) *ir.Value {
	image := Temporary(b, 2*ir.Ptr.Size(), pairExtent.Align)
	StoreLanes(b, image, pairExtent, b.EmitAux(ir.Addr, ir.Ptr, pixels), b.EmitAux(ir.Addr, ir.Ptr, description))
	return image
}

// OpenImage returns the two pointers that the value of an image holds.
func OpenImage(b *ir.Builder, image *ir.Value) (pixels, description *ir.Value) {
	pair := LoadLanes(b, image, pairExtent, ir.Ptr, 2)
	return pair[0], pair[1]
}
