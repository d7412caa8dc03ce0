package cl

import (
	"bytes"
	encoding "encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// A binary is a program as applications store it. docs/platform.md gives the format,
// which every later release must still read.
type binary struct {
	source, options string
	bitcode         []byte
}

const (
	binaryMagic   = "clinicPB"
	binaryVersion = 1
	// The header has the magic, the version, and the checksum of all that follows.
	binaryHeaderSize = len(binaryMagic) + 4 + 4
)

var littleEndian = encoding.LittleEndian

func (b *binary) encode() []byte {
	var body []byte
	for _, section := range [][]byte{[]byte(b.source), []byte(b.options), b.bitcode} {
		body = append(littleEndian.AppendUint64(body, uint64(len(section))), section...)
	}
	header := littleEndian.AppendUint32([]byte(binaryMagic), binaryVersion)
	return append(littleEndian.AppendUint32(header, crc32.ChecksumIEEE(body)), body...)
}

var errDamagedBinary = errors.New("the binary is damaged or cut short")

func decodeBinary(data []byte) (*binary, error) {
	if !bytes.HasPrefix(data, []byte(binaryMagic)) {
		return nil, errors.New("the binary was not made by clinic")
	}
	if len(data) < binaryHeaderSize {
		return nil, errDamagedBinary
	}
	header, body := data[len(binaryMagic):], data[binaryHeaderSize:]
	if version := littleEndian.Uint32(header); version != binaryVersion {
		return nil, fmt.Errorf("the binary has format %d, and this release of clinic reads only format %d", version, binaryVersion)
	}
	if littleEndian.Uint32(header[4:]) != crc32.ChecksumIEEE(body) {
		return nil, errDamagedBinary
	}
	var sections [3][]byte
	for i := range sections {
		if len(body) < 8 || littleEndian.Uint64(body) > uint64(len(body)-8) {
			return nil, errDamagedBinary
		}
		end := 8 + littleEndian.Uint64(body)
		sections[i], body = body[8:end], body[end:]
	}
	return &binary{source: string(sections[0]), options: string(sections[1]), bitcode: bytes.Clone(sections[2])}, nil
}
