package sim

import (
	"errors"

	"clinic/internal/job"
)

// Load reads a launch from a file.
func Load(path string, env *job.Environment) (*job.File, error) { return nil, errors.ErrUnsupported }
