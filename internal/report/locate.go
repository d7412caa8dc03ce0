package report

import (
	"os"
	"path/filepath"

	"clinic/internal/core/cache"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/core/source"
)

// Locate places a finding's frames in the user's files, as Report does, and says whether the finding is left out.
// It reports nothing.
func (r *Reporter) Locate(f *finding.Finding, programSource string) (leftOut bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	shares := r.divide(f, programSource)
	*f = r.shownForm(f, programSource)
	return shares[0].leftOut != notLeftOut
}

// LocateFrame places a frame of a kernel in a file that the user can open. programSource is as for Report.
func (r *Reporter) LocateFrame(frame *finding.Frame, programSource string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finder.LocateFrame(frame, programSource)
}

// Lines returns the text of a file that frames have been placed in, as it was then.
func (r *Reporter) Lines(path string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.finder.Lines(path)
}

// Path returns the name that messages give a file.
func (r *Reporter) Path(path string) string { return r.printer.Position(finding.Frame{File: path}, 0) }

// places says where to look for the source of kernels, and where to save one that is in no file.
func places(o options.Options, base string) source.Places {
	places := source.Places{SourceDirs: o.SourceDirs, WorkingDir: base}
	if executable, err := os.Executable(); err == nil && len(os.Args) > 0 {
		places.Command = append([]string{executable}, os.Args[1:]...)
	}
	if dir, err := cache.Dir(); err == nil {
		places.SaveDir = filepath.Join(dir, "sources")
	}
	return places
}
