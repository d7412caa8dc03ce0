// Package kerneltest runs OpenCL C files on both engines, as their comments direct.
//
// A launch is a comment at the start of a line, followed by indented ones for its arguments and results:
//
//	// launch scale global 8,2 local 4,1 offset 3,0
//	//   in: float[16] readonly = i / 2.0
//	//   out: float[15]
//	//   factor: float = 4
//	//   expect out[0:15] = 2 * i
//	kernel void scale(global const float *in, global float *out, float factor) {
//	    int i = get_global_id(0) - 3 + 8 * get_global_id(1);
//	    out[i] = factor * in[i]; // want "out-of-bounds: write of 4 bytes .*'out'"
//	}
//
// A line "NAME: ..." gives the parameter of that name its bytes, its buffer or its local size.
// With any other name it makes a buffer that the kernel can reach only by address. After the colon comes one of:
//
//	null
//	TYPE[COUNT] FLAGS = VALUES   without values nobody has written it; without a count there is one element
//	PARENT[FROM:TO] FLAGS        a sub-buffer; the name of an earlier buffer alone passes that again
//
// The flags are readonly, writeonly, released, mapread[FROM:TO], mapwrite[FROM:TO], and written[FROM:TO], which
// leaves the rest unwritten. All ranges count elements.
// The flag image=WIDTH,HEIGHT,DEPTH makes an image of 1, 2 or 4 channels; uchar ones are normalised. A sampler is a ulong.
// The values are a list of Go expressions that repeats as often as needed. In them i is the
// element's index, a written buffer's name is its address, and a comparison gives 0 or 1.
//
// A launch that directly follows another, and says "then" for "launch", has that one's arguments as it left them.
//
// Each quoted string after "// want" must match one finding on its line, and each finding such a string.
// It is written as in Go, in double quotes or in backquotes. It has a kind, a colon, a space and a regular
// expression that must match some part of this text:
//
//	MESSAGE; DETAIL; COUNT times from (WORK-ITEM); REACH; HINT; in FUNCTION:LINE < CALLER:LINE; ROLES OF RELATED PLACES
//
// The text of a warning starts with "warning; ".
//
// The other access of a race must be on a line that wants a race too, or that ends in "// rival".
//
// The default checks are on, unless a line such as "// flags --checks all,nan" says otherwise.
// With "--device" that line chooses the size of a wavefront.
// A line such as "// build -cl-std=CL3.0" gives build options, and an indented "output" line in a launch
// a quoted string that it prints.
package kerneltest
