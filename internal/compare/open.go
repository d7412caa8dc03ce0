package compare

import "clinic/internal/job"

// Open returns the tool, or nil if the options do not ask for it.
func Open(*job.Environment) (job.Tool, error) { return nil, nil }
