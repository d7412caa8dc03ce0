package cl

import (
	"bytes"
	encoding "encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"clinic/internal/compiler/frontend"
	"clinic/internal/core/source"
)

// A binary is a program as applications store it. docs/platform.md gives its two formats, which every later release
// must still read. Only format 2 is written.
type binary struct {
	kind            BinaryType
	source, options string
	bitcode         []byte // or the text of AMD IL
	unsequenced     string // as in an openclc.Output
	// selfContained says that it is an executable which one build of the source, with the options, would make again.
	selfContained bool
	// recipe is as in a job.Program. It is not stored.
	recipe *source.Recipe
}

// BinaryType is cl_program_binary_type.
type BinaryType uint32

// The types of binary.
const (
	NoBinary       BinaryType = 0
	CompiledObject BinaryType = 1
	Library        BinaryType = 2
	Executable     BinaryType = 4
)

const (
	binaryMagic = "clinicPB"
	// Format 1 has three sections: source, options and bitcode. It is always a self-contained executable.
	// Format 2 has a fourth section, with the type. It may have a fifth, with the warnings about unsequenced changes.
	plainFormat, typedFormat = 1, 2
	// The header has the magic, the format, and the checksum of all that follows.
	binaryHeaderSize = len(binaryMagic) + 4 + 4
)

var littleEndian = encoding.LittleEndian

func (b *binary) encode() []byte {
	sections := [][]byte{[]byte(b.source), []byte(b.options), b.bitcode, {byte(b.kind)}}
	if b.unsequenced != "" {
		sections = append(sections, []byte(b.unsequenced))
	}
	var body []byte
	for _, section := range sections {
		body = littleEndian.AppendUint64(body, uint64(len(section)))
		body = append(body, section...)
	}
	header := littleEndian.AppendUint32([]byte(binaryMagic), typedFormat)
	header = littleEndian.AppendUint32(header, crc32.ChecksumIEEE(body))
	return append(header, body...)
}

var errDamagedBinary = errors.New("the binary is damaged or cut short")

func decodeBinary(data []byte) (*binary, error) {
	if !bytes.HasPrefix(data, []byte(binaryMagic)) {
		if !frontend.IsAssembly(data) {
			return nil, errors.New("the binary was not made by clinic, and is not the text of AMD IL")
		}
		return &binary{kind: Executable, source: source.Decode(data), bitcode: bytes.Clone(data)}, nil
	}
	format, sections, err := splitBinary(data)
	if err != nil {
		return nil, err
	}
	b := &binary{source: string(sections[0]), options: string(sections[1]), bitcode: bytes.Clone(sections[2])}
	if format == plainFormat {
		b.kind = Executable
		b.selfContained = true
		return b, nil
	}
	if len(sections[3]) != 1 {
		return nil, errDamagedBinary
	}
	b.kind = BinaryType(sections[3][0])
	if !slices.Contains([]BinaryType{CompiledObject, Library, Executable}, b.kind) {
		return nil, errDamagedBinary
	}
	if len(sections) > 4 {
		b.unsequenced = string(sections[4])
	}
	b.selfContained = b.kind == Executable && b.hasWholeSource()
	return b, nil
}

// splitBinary checks the header of a binary, and returns its sections, which are at least those that its format needs.
func splitBinary(data []byte) (format uint32, sections [][]byte, err error) {
	if len(data) < binaryHeaderSize {
		return 0, nil, errDamagedBinary
	}
	header, body := data[len(binaryMagic):], data[binaryHeaderSize:]
	format = littleEndian.Uint32(header)
	var needed int
	switch format {
	case plainFormat:
		needed = 3
	case typedFormat:
		needed = 4
	default:
		return 0, nil, fmt.Errorf("the binary has format %d, and this release of clinic reads only those up to %d",
			format, typedFormat)
	}
	if littleEndian.Uint32(header[4:]) != crc32.ChecksumIEEE(body) {
		return 0, nil, errDamagedBinary
	}
	for len(sections) < needed || len(body) > 0 {
		if len(body) < 8 || littleEndian.Uint64(body) > uint64(len(body)-8) {
			return 0, nil, errDamagedBinary
		}
		end := 8 + littleEndian.Uint64(body)
		sections = append(sections, body[8:end])
		body = body[end:]
	}
	return format, sections, nil
}

// hasWholeSource reports whether the source is OpenCL C that was given to clBuildProgram. The alternatives are no
// source at all (SPIR-V), units that were compiled apart and so start with their names, and assembly.
func (b *binary) hasWholeSource() bool {
	return b.source != "" && !isNamed(b.source) && !frontend.IsAssembly(b.bitcode)
}
