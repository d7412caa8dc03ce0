package foreign

import (
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/sys/install"
)

// LoaderFolder is the folder of clinic's own libOpenCL.
const LoaderFolder = install.LoaderFolder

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
