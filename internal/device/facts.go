package device

// Facts are what a vendor's device says of itself. Sizes are in bytes.
type Facts struct {
	Platform, PlatformVersion                      string
	Name, Vendor, Version, DriverVersion, Language string
	Extensions                                     string
	GPU, Images, Denormals, ExactDivision          bool // the last two of float
	AddressBits, ComputeUnits, MaxGroupSize        uint64
	LocalSize, ConstantSize, MaxAllocation         uint64
	GlobalSize                                     uint64
	MaxGroupShape                                  [3]uint64
	ParameterSize, Alignment                       uint64 // of all arguments; of a sub-buffer's origin
}
