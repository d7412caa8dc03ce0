package report

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"clinic/internal/finding"
	"clinic/internal/options"
	"clinic/internal/profile/data"
	"clinic/internal/profile/render"
)

// LocateFrame gives a frame of a kernel the file that a user can open. programSource is as for Report.
func (r *Reporter) LocateFrame(frame *finding.Frame, programSource string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finder.LocateFrame(frame, programSource)
}

// PrepareProfile proves that the files of a profile can be written, and leaves none of an earlier run.
func PrepareProfile(o *options.Profile) error {
	if o.Trace != "" {
		if err := replaceFile(o.Trace, nil); err != nil {
			return err
		}
	}
	return writeProfile(o, data.Empty())
}

// concludeProfile prints the profile and writes its files, if the run was for one.
func (r *Run) concludeProfile() error {
	if r.options.Profile.Record != options.RecordProfile {
		return nil
	}
	profile := cmp.Or(r.profile, data.Empty())
	r.print(render.Table(profile, r.printer))
	return writeProfile(&r.options.Profile, profile)
}

func writeProfile(o *options.Profile, profile *data.Profile) (failures error) {
	for _, file := range []struct {
		path  string
		write func(io.Writer, *data.Profile) error
	}{{o.JSON, render.JSON}, {o.Pprof, render.Pprof}, {o.Timeline, render.Timeline}} {
		if file.path == "" {
			continue
		}
		var content bytes.Buffer
		err := file.write(&content, profile)
		if err == nil {
			err = replaceFile(file.path, content.Bytes())
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
