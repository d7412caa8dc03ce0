package icd

import "clinic/internal/opencl/cl"

// An absence is a group of functions that belong to a feature which the device does not offer. They always fail.
type absence struct {
	first   func(*call, *handle) error // checks the first argument; nil if no value of it could be valid
	refusal error
	names   []string
}

func (a absence) refuse(c *call) error {
	if a.first != nil {
		first := handle(c.raw.arguments[0])
		if err := a.first(c, &first); err != nil {
			return err
		}
	}
	return a.refusal
}

// is checks that a handle is that of a live object of some type.
func is[T cl.Object](c *call, h *handle) error {
	_, err := resolve[T](c, *h)
	return err
}

// Features that more than one refusal names.
const (
	deviceQueues    = "queues on the device"
	graphicsSharing = "sharing with OpenGL or EGL"
)

func lacks(feature string) error { return cl.InvalidOperation.NotOffered(feature) }

// absentFunctions gives each such function the error code that the specification's appendix on backwards
// compatibility prescribes.
var absentFunctions = []absence{
	{is[*cl.Buffer], cl.InvalidMemObject.Answer("the object is not a pipe"), []string{"clGetPipeInfo"}},
	{is[*cl.Context], cl.InvalidValue.NotOffered("built-in kernels"), []string{"clCreateProgramWithBuiltInKernels"}},
	{is[*cl.Program], lacks("destructors of program-scope variables"), []string{"clSetProgramReleaseCallback"}},

	{checkDevice, cl.InvalidValue.NotOffered("sub-devices"), []string{"clCreateSubDevices", "clCreateSubDevicesEXT"}},
	{is[*cl.Context], lacks("pipes"), []string{"clCreatePipe"}},
	{is[*cl.Context], lacks(deviceQueues), []string{"clSetDefaultDeviceCommandQueue"}},
	{is[*cl.Queue], lacks("OpenCL 3.1"), []string{"clGetKernelSuggestedLocalWorkSize"}},
	{is[*cl.Queue], lacks("native kernels"), []string{"clEnqueueNativeKernel"}},
	{is[*cl.Queue], lacks("changing the properties of a queue"), []string{"clSetCommandQueueProperty"}},

	{nil, cl.InvalidContext.NotOffered(graphicsSharing), []string{
		"clCreateFromGLBuffer", "clCreateFromGLTexture", "clCreateFromGLTexture2D", "clCreateFromGLTexture3D",
		"clCreateFromGLRenderbuffer", "clCreateEventFromGLsyncKHR",
		"clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects",
	}},
	{nil, lacks(graphicsSharing), []string{
		"clCreateFromEGLImageKHR", "clCreateEventFromEGLSyncKHR",
		"clEnqueueAcquireEGLObjectsKHR", "clEnqueueReleaseEGLObjectsKHR",
	}},
	{is[*cl.Buffer], cl.InvalidGLObject.Answer("the object is not shared"), []string{
		"clGetGLObjectInfo", "clGetGLTextureInfo",
	}},
	{nil, cl.InvalidOperation.Answer("there is no sharing"), []string{"clGetGLContextInfoKHR"}},
}
