package device

// DriverInfo are the properties that a real device reports through its vendor's driver. Sizes are in bytes.
type DriverInfo struct {
	Platform, PlatformVersion    string
	Name, Version, DriverVersion string
	Extensions                   string
	Language                     string // the latest version that it supports in full, such as "OpenCL C 1.2"

	GPU, Images, SPIRV       bool
	Denormals, ExactDivision bool // of floats

	AddressBits, ComputeUnits, MaxGroupSize uint64
	MaxGroupShape                           [3]uint64

	GlobalSize, LocalSize, ConstantSize, MaxAllocation uint64
	Alignment                                          uint64 // of a sub-buffer's origin
}
