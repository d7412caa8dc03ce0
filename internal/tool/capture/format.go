package capture

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"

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

// maxManifest bounds the size of the manifest. It is the only member that takes more memory than its size once it is
// read.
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
	grid := &j.Grid
	enqueued := s.number(j.Call)
	s.resolveCalls()
	r := &record{
		Format: format, Kernel: j.Kernel.Name, Device: env.Device.Name,
		WavefrontSize: j.Kernel.Settings().WavefrontSize,
		Options:       j.Program.Options, SelfContained: j.Program.SelfContained, Recipe: j.Program.Recipe,
		GlobalOffset: grid.Offset[:grid.Dimensions],
		GlobalSize:   grid.Global[:grid.Dimensions],
		LocalSize:    grid.Local[:grid.Dimensions],
		Call:         enqueued, Snapshot: *s,
		source: j.Program.WholeSource(&env.Device), code: j.Program.Code, states: states,
	}
	for _, state := range states {
		r.Variables = append(r.Variables, variable{state.Name, state.Address, uint64(len(state.Bytes))})
	}
	return r
}

// write writes the capture. It does not compress, so that the size of a file bounds the memory needed to read it.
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
