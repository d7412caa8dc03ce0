package capture

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

// An archive is a capture that is being read. After an error it reads nothing more.
type archive struct {
	*zip.Reader
	room uint64 // what is left of the file's size
	err  error
}

func (a *archive) member(name string, limit uint64) []byte {
	if a.err != nil {
		return nil
	}
	contents, err := a.readMember(name, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.err = fmt.Errorf("it has no member %s", name)
	case errors.Is(err, zip.ErrChecksum):
		a.err = fmt.Errorf("its member %s is damaged: the checksum is wrong", name)
	case err != nil:
		a.err = fmt.Errorf("its member %s is damaged: %w", name, err)
	}
	return contents
}

func (a *archive) readMember(name string, limit uint64) ([]byte, error) {
	file, err := a.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := uint64(info.Size())
	if most := min(limit, a.room); size > most {
		return nil, fmt.Errorf("it claims %d bytes, where there can be %d; members must not be compressed", size, most)
	}
	a.room -= size
	contents := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = contents.ReadFrom(file)
	return contents.Bytes(), err
}

// WavefrontSize returns the wavefront size of a capture's launch, without reading its memory. The size is not known
// if the file is missing or damaged, and Load then says what is wrong.
func WavefrontSize(path string) (size int, known bool) {
	file, err := zip.OpenReader(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	a := &archive{Reader: &file.Reader, room: maxManifest}
	r, err := a.manifest()
	if err != nil {
		return 0, false
	}
	return r.WavefrontSize, isWavefrontSize(r.WavefrontSize)
}

func (a *archive) manifest() (*record, error) {
	manifest := a.member(manifestName, maxManifest)
	if a.err != nil {
		return nil, a.err
	}
	return parseManifest(manifest)
}

// read reads a capture, and checks that its parts agree with each other.
func read(file io.ReaderAt, size int64) (*record, error) {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("it is cut short, or is no capture at all: %w", err)
	}
	a := &archive{Reader: reader, room: uint64(size)}
	r, err := a.manifest()
	if err != nil {
		return nil, err
	}
	r.source = string(a.member(sourceName, a.room))
	r.code = a.member(codeName, a.room)
	blocks := a.member(memoryName, a.room)
	variables := a.member(variablesName, a.room)
	if a.err != nil {
		return nil, a.err
	}
	if err := r.attach(blocks, variables); err != nil {
		return nil, err
	}
	return r, r.validate()
}

func parseManifest(manifest []byte) (*record, error) {
	// The version is read first, because a later format may give any other field another type.
	var header struct {
		Format int `json:"format"`
	}
	r := &record{}
	err := json.Unmarshal(manifest, &header)
	if err == nil && (header.Format < 1 || header.Format > format) {
		return nil, fmt.Errorf("it has format %d, and this release of clinic reads those from 1 to %d",
			header.Format, format)
	}
	if err == nil {
		err = json.Unmarshal(manifest, r)
	}
	if err != nil {
		return nil, fmt.Errorf("its member %s is damaged: %w", manifestName, err)
	}
	if r.Recipe != nil && (len(r.Recipe.Units) == 0 || len(r.Recipe.Units) > 1 && !r.Recipe.Linked) {
		return nil, fmt.Errorf("its recipe has %d units", len(r.Recipe.Units))
	}
	r.Grid = engine.Grid{Dimensions: len(r.GlobalSize), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	copy(r.Grid.Offset[:], r.GlobalOffset)
	copy(r.Grid.Global[:], r.GlobalSize)
	copy(r.Grid.Local[:], r.LocalSize)
	return r, nil
}

// attach cuts the members that hold memory into the contents of each block and of each variable.
func (r *record) attach(blocks, variables []byte) error {
	fits := true
	cut := func(from *[]byte, size uint64) (piece []byte) {
		fits = fits && size <= uint64(len(*from))
		if fits {
			piece, *from = (*from)[:size:size], (*from)[size:]
		}
		return piece
	}
	for i, block := range r.Blocks {
		if block == nil || block.Initialised > block.Size || block.Address+block.Size < block.Address {
			return fmt.Errorf("the description of block %d contradicts itself", i)
		}
		block.Contents = memory.Contents{Bytes: cut(&blocks, block.Size), Prefix: block.Initialised}
		if block.HasMask {
			block.Shadow = cut(&blocks, block.Size)
		}
	}
	for _, v := range r.Variables {
		state := kernel.VariableState{Name: v.Name, Address: v.Address, Bytes: cut(&variables, v.Size)}
		r.states = append(r.states, state)
	}
	if !fits || len(blocks)+len(variables) > 0 {
		return fmt.Errorf("the sizes in %s are not those of the memory that it holds", manifestName)
	}
	return nil
}
