package binding

// #include <CL/cl.h>
import "C"

import (
	"unsafe"

	"clinic/internal/compiler/image"
)

// Memory is a buffer or an image. The zero value is the null buffer.
type Memory struct{ id C.cl_mem }

// Release releases the memory.
func (m Memory) Release() error { return check("clReleaseMemObject", C.clReleaseMemObject(m.id)) }

// NewBuffer makes a buffer, which starts as a copy of data unless that is empty. Flags are cl_mem_flags.
func (d *Device) NewBuffer(flags, size uint64, data []byte) (Memory, error) {
	if len(data) > 0 {
		flags |= C.CL_MEM_COPY_HOST_PTR
	}
	var status C.cl_int
	id := C.clCreateBuffer(d.context, C.cl_mem_flags(flags), C.size_t(size), start(data), &status)
	return Memory{id}, check("clCreateBuffer", status)
}

// Sub makes a sub-buffer.
func (m Memory) Sub(flags, offset, size uint64) (Memory, error) {
	var status C.cl_int
	region := C.cl_buffer_region{C.size_t(offset), C.size_t(size)}
	id := C.clCreateSubBuffer(m.id, C.cl_mem_flags(flags), C.CL_BUFFER_CREATE_TYPE_REGION, unsafe.Pointer(&region), &status)
	return Memory{id}, check("clCreateSubBuffer", status)
}

// Write copies data into a buffer, and waits.
func (d *Device) Write(m Memory, offset uint64, data []byte) error {
	size := C.size_t(len(data))
	status := C.clEnqueueWriteBuffer(d.queue, m.id, C.CL_TRUE, C.size_t(offset), size, start(data), 0, nil, nil)
	return check("clEnqueueWriteBuffer", status)
}

// Read fills data from a buffer, and waits.
func (d *Device) Read(m Memory, offset uint64, data []byte) error {
	size := C.size_t(len(data))
	status := C.clEnqueueReadBuffer(d.queue, m.id, C.CL_TRUE, C.size_t(offset), size, start(data), 0, nil, nil)
	return check("clEnqueueReadBuffer", status)
}

func pitches(kind image.Kind, layout image.Description) (row, slice C.size_t) {
	r, s := layout.APIPitches(kind)
	return C.size_t(r), C.size_t(s)
}

// NewImage makes an image from pixels, or for image.Image1DBuffer over a buffer.
func (d *Device) NewImage(
	flags uint64, kind image.Kind, layout image.Description, pixels []byte, buffer Memory,
) (Memory, error) {
	format := C.cl_image_format{C.cl_channel_order(layout.Order), C.cl_channel_type(layout.Type)}
	description := C.cl_image_desc{image_type: C.cl_mem_object_type(kind)}
	sizes := []*C.size_t{&description.image_width, &description.image_height, &description.image_depth}[:kind.Dimensions()]
	if kind.IsArray() {
		sizes = append(sizes, &description.image_array_size)
	}
	for i, size := range sizes {
		*size = C.size_t(layout.Size[i])
	}
	description.image_row_pitch, description.image_slice_pitch = pitches(kind, layout)
	// The buffer is the last member, in a union that has no name.
	*(*C.cl_mem)(unsafe.Add(unsafe.Pointer(&description), C.sizeof_cl_image_desc-C.sizeof_cl_mem)) = buffer.id
	if len(pixels) > 0 {
		flags |= C.CL_MEM_COPY_HOST_PTR
	}
	var status C.cl_int
	id := C.clCreateImage(d.context, C.cl_mem_flags(flags), &format, &description, start(pixels), &status)
	return Memory{id}, check("clCreateImage", status)
}

// ReadImage fills pixels from a whole image, and waits.
func (d *Device) ReadImage(m Memory, kind image.Kind, layout image.Description, pixels []byte) error {
	var origin [3]C.size_t
	region := sizes(layout.Size)
	row, slice := pitches(kind, layout)
	status := C.clEnqueueReadImage(d.queue, m.id, C.CL_TRUE, &origin[0], &region[0], row, slice, start(pixels),
		0, nil, nil)
	return check("clEnqueueReadImage", status)
}

func sizes(box [3]uint64) [3]C.size_t {
	return [3]C.size_t{C.size_t(box[0]), C.size_t(box[1]), C.size_t(box[2])}
}

// A Sampler says how to read an image.
type Sampler struct{ id C.cl_sampler }

// Release releases the sampler.
func (s Sampler) Release() error { return check("clReleaseSampler", C.clReleaseSampler(s.id)) }

// NewSampler makes a sampler.
func (d *Device) NewSampler(s image.Sampler) (Sampler, error) {
	normalised, addressing, filter := s.APIModes()
	var status C.cl_int
	id := C.clCreateSampler(d.context, C.cl_bool(normalised), C.cl_addressing_mode(addressing),
		C.cl_filter_mode(filter), &status)
	return Sampler{id}, check("clCreateSampler", status)
}
