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
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// format is the version that this release writes. It reads every one up to that.
const format = 1

// The members of the archive.
const (
	manifestName  = "launch.json"
	sourceName    = "source.cl"
	codeName      = "code"
	memoryName    = "memory"
	variablesName = "variables"
)

// maxManifest bounds the one member that takes more memory than its size once it is read.
const maxManifest = 32 << 20

// A record is all that a capture holds. Its JSON is the manifest.
type record struct {
	Format        int            `json:"format"`
	Kernel        string         `json:"kernel"`
	Launch        uint64         `json:"launch"`
	Device        string         `json:"device"`
	WavefrontSize int            `json:"wavefront_size"`
	Options       string         `json:"options"`
	SelfContained bool           `json:"self_contained"`
	Recipe        *source.Recipe `json:"recipe,omitempty"`

	GlobalOffset []uint64 `json:"global_offset"`
	GlobalSize   []uint64 `json:"global_size"`
	LocalSize    []uint64 `json:"local_size"`

	Call callNumber `json:"call,omitempty"`
	Snapshot
	Variables []variable `json:"variables,omitempty"`

	source string
	code   []byte
	states []kernel.VariableState
}

type variable struct {
	Name    string `json:"name"`
	Address uint64 `json:"address"`
	Size    uint64 `json:"size"`
}

func newRecord(j *job.Job, s *Snapshot, states []kernel.VariableState, env *job.Environment) *record {
	grid, enqueued := &j.Grid, s.number(j.Call)
	s.resolveCalls()
	r := &record{
		Format: format, Kernel: j.Kernel.Name, Device: env.Device.Name, WavefrontSize: env.Device.WavefrontSize,
		Options: j.Program.Options, SelfContained: j.Program.SelfContained, Recipe: j.Program.Recipe,
		GlobalOffset: grid.Offset[:grid.Dimensions], GlobalSize: grid.Global[:grid.Dimensions], LocalSize: grid.Local[:grid.Dimensions],
		Call: enqueued, Snapshot: *s, source: j.Program.WholeSource(&env.Device), code: j.Program.Code, states: states,
	}
	for _, state := range states {
		r.Variables = append(r.Variables, variable{state.Name, state.Address, uint64(len(state.Bytes))})
	}
	return r
}

// write does not compress, so that the size of a file bounds the memory that reading it takes.
func (r *record) write(w io.Writer) error {
	manifest, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	if len(manifest) > maxManifest {
		return fmt.Errorf("it reaches %d separate blocks of memory, which is more than a capture can list", len(r.Blocks))
	}
	var blocks, variables [][]byte
	for _, block := range r.Blocks {
		blocks = append(blocks, block.Bytes, block.Shadow)
	}
	for _, state := range r.states {
		variables = append(variables, state.Bytes)
	}
	archive := zip.NewWriter(w)
	add := func(name string, pieces ...[]byte) {
		var member io.Writer
		if err == nil {
			member, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		}
		for i := 0; i < len(pieces) && err == nil; i++ {
			_, err = member.Write(pieces[i])
		}
	}
	add(manifestName, manifest)
	add(sourceName, []byte(r.source))
	add(codeName, r.code)
	add(memoryName, blocks...)
	add(variablesName, variables...)
	if err != nil {
		return err
	}
	return archive.Close()
}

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
	if size > min(limit, a.room) {
		return nil, fmt.Errorf("it claims %d bytes, where there can be %d; members must not be compressed", size, min(limit, a.room))
	}
	a.room -= size
	contents := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = contents.ReadFrom(file)
	return contents.Bytes(), err
}

// read returns a record whose parts agree with each other.
func read(file io.ReaderAt, size int64) (*record, error) {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("it is cut short, or is no capture at all: %w", err)
	}
	a := &archive{Reader: reader, room: uint64(size)}
	manifest := a.member(manifestName, maxManifest)
	if a.err != nil {
		return nil, a.err
	}
	r, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	r.source, r.code = string(a.member(sourceName, a.room)), a.member(codeName, a.room)
	blocks, variables := a.member(memoryName, a.room), a.member(variablesName, a.room)
	if a.err != nil {
		return nil, a.err
	}
	if err := r.attach(blocks, variables); err != nil {
		return nil, err
	}
	return r, r.validate()
}

func parseManifest(manifest []byte) (*record, error) {
	// A later format may give any other field another type.
	var header struct {
		Format int `json:"format"`
	}
	r := &record{}
	err := json.Unmarshal(manifest, &header)
	if err == nil && (header.Format < 1 || header.Format > format) {
		return nil, fmt.Errorf("it has format %d, and this release of clinic reads those from 1 to %d", header.Format, format)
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

// attach deals out the bytes of the blocks and of the variables.
func (r *record) attach(blocks, variables []byte) error {
	fits := true
	cut := func(from *[]byte, size uint64) (piece []byte) {
		if fits = fits && size <= uint64(len(*from)); fits {
			piece, *from = (*from)[:size:size], (*from)[size:]
		}
		return piece
	}
	for i, block := range r.Blocks {
		if block == nil || block.Initialised > block.Size || block.Address+block.Size < block.Address {
			return fmt.Errorf("the description of block %d contradicts itself", i)
		}
		if block.Contents = (memory.Contents{Bytes: cut(&blocks, block.Size), Prefix: block.Initialised}); block.HasMask {
			block.Shadow = cut(&blocks, block.Size)
		}
	}
	for _, v := range r.Variables {
		r.states = append(r.states, kernel.VariableState{Name: v.Name, Address: v.Address, Bytes: cut(&variables, v.Size)})
	}
	if !fits || len(blocks)+len(variables) > 0 {
		return fmt.Errorf("the sizes in %s are not those of the memory that it holds", manifestName)
	}
	return nil
}
