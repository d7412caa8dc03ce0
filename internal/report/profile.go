package report

import (
	"cmp"
	"errors"
	"io"

	"clinic/internal/core/options"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/profile/render"
)

// PrepareProfile writes the files of an empty profile. That shows early whether they can be written,
// and leaves none of an earlier run.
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
	files := []struct {
		path  string
		write func(io.Writer, *data.Profile) error
	}{{o.JSON, render.JSON}, {o.Pprof, render.Pprof}, {o.Timeline, render.Timeline}}
	for _, file := range files {
		if file.path != "" {
			err := replaceWith(file.path, func(w io.Writer) error { return file.write(w, profile) })
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
