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

// A binary is a program as applications store it. docs/platform.md gives the format,
// which every later release must still read.
type binary struct {
	kind            BinaryType
	source, options string
	bitcode         []byte // or the text of AMD IL
	// selfContained says that it is an executable which the source and the options suffice to make again.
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
	// The first format is for self-contained binaries. The second has one more section, the type.
	plainFormat, typedFormat = 1, 2
	// The header has the magic, the format, and the checksum of all that follows.
	binaryHeaderSize = len(binaryMagic) + 4 + 4
)

var littleEndian = encoding.LittleEndian

func (b *binary) encode() []byte {
	format, sections := uint32(plainFormat), [][]byte{[]byte(b.source), []byte(b.options), b.bitcode}
	if !b.selfContained {
		format, sections = typedFormat, append(sections, []byte{byte(b.kind)})
	}
	var body []byte
	for _, section := range sections {
		body = append(littleEndian.AppendUint64(body, uint64(len(section))), section...)
	}
	header := littleEndian.AppendUint32([]byte(binaryMagic), format)
	return append(littleEndian.AppendUint32(header, crc32.ChecksumIEEE(body)), body...)
}

var errDamagedBinary = errors.New("the binary is damaged or cut short")

func decodeBinary(data []byte) (*binary, error) {
	if !bytes.HasPrefix(data, []byte(binaryMagic)) {
		if !frontend.IsAssembly(data) {
			return nil, errors.New("the binary was not made by clinic, and is not the text of AMD IL")
		}
		return &binary{kind: Executable, source: source.Decode(data), bitcode: bytes.Clone(data)}, nil
	}
	if len(data) < binaryHeaderSize {
		return nil, errDamagedBinary
	}
	header, body := data[len(binaryMagic):], data[binaryHeaderSize:]
	format := littleEndian.Uint32(header)
	if format != plainFormat && format != typedFormat {
		return nil, fmt.Errorf("the binary has format %d, and this release of clinic reads only those up to %d", format, typedFormat)
	}
	if littleEndian.Uint32(header[4:]) != crc32.ChecksumIEEE(body) {
		return nil, errDamagedBinary
	}
	sections := make([][]byte, 3, 4)
	if format == typedFormat {
		sections = sections[:4]
	}
	for i := range sections {
		if len(body) < 8 || littleEndian.Uint64(body) > uint64(len(body)-8) {
			return nil, errDamagedBinary
		}
		end := 8 + littleEndian.Uint64(body)
		sections[i], body = body[8:end], body[end:]
	}
	b := &binary{kind: Executable, source: string(sections[0]), options: string(sections[1]), bitcode: bytes.Clone(sections[2])}
	if b.selfContained = format == plainFormat; b.selfContained {
		return b, nil
	}
	if len(sections[3]) != 1 || !slices.Contains([]BinaryType{CompiledObject, Library, Executable}, BinaryType(sections[3][0])) {
		return nil, errDamagedBinary
	}
	b.kind = BinaryType(sections[3][0])
	return b, nil
}
