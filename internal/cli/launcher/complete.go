package launcher

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
)

// Complete fills in the options that follow from others. Whatever reads a user's flags calls it before a run.
func Complete(o *options.Options) (err error) {
	if slices.ContainsFunc(o.Reports, func(path string) bool { return filepath.Ext(path) == options.HTML }) {
		o.Profile.Record = cmp.Or(o.Profile.Record, options.RecordCommands) // for the page's timeline
	}
	if o.On != "" && o.LineInfo != "" {
		return errors.New("--line-info describes clinic's own machine code, and with --on there is none")
	}
	if o.On != "" {
		o.Coverage = "" // it can only come from the environment here, and a driver counts nothing
		// The program could not look the driver up itself, as it sees no platform but clinic.
		o.On, err = foreign.Resolve(o.On)
	}
	return err
}
