package launcher

import (
	"path/filepath"

	"clinic/internal/sys/install"
)

// Library returns the path of the ICD. The other files that a run needs lie beside it.
func Library() (string, error) { return install.Find(install.Library) }

// HeapLibrary returns the path of the library that notes the bounds of blocks from malloc, given that of the ICD.
func HeapLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), install.HeapLibrary)
}

// loaderLibrary returns the path of clinic's own libOpenCL, given that of the ICD.
func loaderLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), install.LoaderFolder, "libOpenCL.so.1")
}

// dlsymLibrary returns the path of the library that leads other ICD loaders to clinic, given that of the ICD.
func dlsymLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), install.LoaderFolder, "libclinic-dlsym.so")
}

// Worker returns the command for a task of clinic-worker, given the path of the ICD.
func Worker(library, task string, args ...string) []string {
	return append([]string{filepath.Join(filepath.Dir(library), install.Worker), task}, args...)
}
