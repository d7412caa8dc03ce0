// Package spirv translates SPIR-V to LLVM bitcode by running llvm-spirv.
//
// The package itself reads only as much of a module as a host's calls need before the build: that it is meant for
// OpenCL, and where its specialisation constants are. It sets those by changing the module's words.
package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// The numbers of the SPIR-V specification.
const (
	magic       = 0x07230203
	headerWords = 5

	opMemoryModel       = 14
	opTypeBool          = 20
	opTypeInt           = 21
	opTypeFloat         = 22
	opSpecConstantTrue  = 48
	opSpecConstantFalse = 49
	opSpecConstant      = 50
	opDecorate          = 71

	decorationSpecID = 1
	physical64       = 2
	memoryOpenCL     = 2
)

// A Module is a program in SPIR-V.
type Module struct {
	words     []uint32
	constants map[uint32][]constant // by SpecId
}

// A constant is an instruction whose value the host may set.
type constant struct {
	words []uint32 // a part of the module's words
	size  int      // of the value, in bytes
}

// Parse checks the outline of a module. It keeps no pointer to the data.
func Parse(data []byte) (*Module, error) {
	m := &Module{words: make([]uint32, len(data)/4), constants: map[uint32][]constant{}}
	if !Is(data) || len(m.words) < headerWords || len(data)%4 != 0 {
		return nil, errors.New("the program is not SPIR-V")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if order.Uint32(data) != magic {
		order = binary.BigEndian
	}
	_, _ = binary.Decode(data, order, m.words) // the sizes agree

	sizes := map[uint32]int{}      // of each scalar type in bytes, by its id
	specIDs := map[uint32]uint32{} // the number by which the host knows a constant, by the constant's id
	forOpenCL := false
	for rest := m.words[headerWords:]; len(rest) > 0; {
		count, op := int(rest[0]>>16), rest[0]&0xffff
		if count == 0 || count > len(rest) {
			return nil, errors.New("the SPIR-V is damaged or cut short")
		}
		words := rest[:count]
		rest = rest[count:]
		switch {
		case op == opMemoryModel:
			forOpenCL = slices.Equal(words[1:], []uint32{physical64, memoryOpenCL})
		case op == opDecorate && count == 4 && words[2] == decorationSpecID:
			specIDs[words[1]] = words[3]
		case op == opTypeBool && count == 2:
			sizes[words[1]] = 1
		case (op == opTypeInt || op == opTypeFloat) && count >= 3:
			sizes[words[1]] = int(words[2] / 8)
		case (op == opSpecConstantTrue || op == opSpecConstantFalse || op == opSpecConstant) && count >= 3:
			if id, ok := specIDs[words[2]]; ok {
				m.constants[id] = append(m.constants[id], constant{words, sizes[words[1]]})
			}
		}
	}
	if !forOpenCL {
		return nil, errors.New("the SPIR-V is not for an OpenCL device with 64-bit addresses")
	}
	return m, nil
}

// The ways in which Specialise can fail.
var (
	ErrUnknownConstant = errors.New("the program has no specialisation constant")
	ErrConstantSize    = errors.New("wrong size")
)

// Specialise sets a specialisation constant for later calls of Bitcode.
func (m *Module) Specialise(id uint32, value []byte) error {
	if len(m.constants[id]) == 0 {
		return fmt.Errorf("%w %d", ErrUnknownConstant, id)
	}
	for _, c := range m.constants[id] {
		if len(value) != c.size {
			return fmt.Errorf("%w: specialisation constant %d has %d bytes, not %d",
				ErrConstantSize, id, c.size, len(value))
		}
		switch op := c.words[0] & 0xffff; {
		case op == opSpecConstant:
			padded := make([]byte, 4*len(c.words[3:]))
			copy(padded, value)
			_, _ = binary.Decode(padded, binary.LittleEndian, c.words[3:]) // the sizes agree
		case slices.Equal(value, []byte{0}): // the value of a Boolean constant is its opcode
			c.words[0] += opSpecConstantFalse - op
		default:
			c.words[0] += opSpecConstantTrue - op
		}
	}
	return nil
}

// Is reports whether data starts as SPIR-V does, in either byte order.
func Is(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}
