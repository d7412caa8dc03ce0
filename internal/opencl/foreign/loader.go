package foreign

import (
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/sys/install"
)

// isLoader reports whether a path is that of the folder with clinic's own libOpenCL, or of a file in it.
func isLoader(path string) bool {
	return filepath.Base(path) == install.LoaderFolder || filepath.Base(filepath.Dir(path)) == install.LoaderFolder
}

// WithoutLoader returns an environment in which no installation's own libOpenCL is preloaded or searched.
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
