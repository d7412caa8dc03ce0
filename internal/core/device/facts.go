package device

// Facts are what a vendor's device says of itself. Sizes are in bytes.
type Facts struct {
	Platform, PlatformVersion    string
	Name, Version, DriverVersion string
	Extensions                   string
	Language                     string // "OpenCL C 1.2": the latest that it has in full

	GPU, Images, SPIRV       bool
	Denormals, ExactDivision bool // of floats

	AddressBits, ComputeUnits, MaxGroupSize uint64
	MaxGroupShape                           [3]uint64

	GlobalSize, LocalSize, ConstantSize, MaxAllocation uint64
	Alignment                                          uint64 // of a sub-buffer's origin
}
