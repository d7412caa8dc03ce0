package cl

import "math/bits"

// MemFlags is cl_mem_flags.
type MemFlags uint64

// The flags of a buffer.
const (
	ReadWrite     MemFlags = 1 << 0
	WriteOnly     MemFlags = 1 << 1
	ReadOnly      MemFlags = 1 << 2
	UseHostPtr    MemFlags = 1 << 3
	AllocHostPtr  MemFlags = 1 << 4
	CopyHostPtr   MemFlags = 1 << 5
	HostWriteOnly MemFlags = 1 << 7
	HostReadOnly  MemFlags = 1 << 8
	HostNoAccess  MemFlags = 1 << 9

	kernelAccess = ReadWrite | WriteOnly | ReadOnly
	hostPtrUse   = UseHostPtr | AllocHostPtr | CopyHostPtr
	hostAccess   = HostWriteOnly | HostReadOnly | HostNoAccess
)

// The flags that only a block of shared virtual memory has.
const (
	FineGrained MemFlags = 1 << 10
	SVMAtomics  MemFlags = 1 << 11
)

var accessNames = map[MemFlags]string{
	ReadWrite:     "CL_MEM_READ_WRITE",
	WriteOnly:     "CL_MEM_WRITE_ONLY",
	ReadOnly:      "CL_MEM_READ_ONLY",
	HostWriteOnly: "CL_MEM_HOST_WRITE_ONLY",
	HostReadOnly:  "CL_MEM_HOST_READ_ONLY",
	HostNoAccess:  "CL_MEM_HOST_NO_ACCESS",
}

// Validate refuses flags that no memory object can have.
func (f MemFlags) Validate() error {
	switch unknown := f &^ (kernelAccess | hostPtrUse | hostAccess); {
	case unknown != 0:
		return InvalidValue.Because("the flags have the bits %#x, which mean nothing for a buffer", unknown)
	case bits.OnesCount64(uint64(f&kernelAccess)) > 1:
		return InvalidValue.Because("CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY exclude each other")
	case bits.OnesCount64(uint64(f&hostAccess)) > 1:
		return InvalidValue.Because("CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS " +
			"exclude each other")
	case f&UseHostPtr != 0 && f&hostPtrUse != UseHostPtr:
		return InvalidValue.Because("CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

func (f MemFlags) checkHostPointer(host Address) error {
	switch wantsHost := f&(UseHostPtr|CopyHostPtr) != 0; {
	case wantsHost && host == 0:
		return InvalidHostPtr.Because("host_ptr is NULL, but the flags have CL_MEM_USE_HOST_PTR or " +
			"CL_MEM_COPY_HOST_PTR")
	case !wantsHost && host != 0:
		return InvalidHostPtr.Because("host_ptr is given, but the flags do not say what to do with it").
			Hinting("add CL_MEM_COPY_HOST_PTR to start with those bytes")
	}
	return nil
}
