package foreign

import (
	"path/filepath"
	"slices"
	"strings"
)

// LoaderFolder lies beside the ICD. It holds clinic's own libOpenCL, which hides every other driver from a process.
const LoaderFolder = "clinic-loader"

// isLoader reports whether a path is that of a LoaderFolder or of a file in one.
func isLoader(path string) bool {
	return filepath.Base(path) == LoaderFolder || filepath.Base(filepath.Dir(path)) == LoaderFolder
}

// WithoutLoader returns an environment in which no installation's LoaderFolder is preloaded or searched.
func WithoutLoader(environment []string) []string {
	var kept []string
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if name == "LD_PRELOAD" || name == "LD_LIBRARY_PATH" {
			entry = name + "=" + strings.Join(slices.DeleteFunc(strings.Split(value, ":"), isLoader), ":")
		}
		kept = append(kept, entry)
	}
	return kept
}
