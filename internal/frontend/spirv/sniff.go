package spirv

import "encoding/binary"

// Is reports whether data starts as SPIR-V does, in either byte order.
func Is(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}
