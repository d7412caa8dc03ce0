package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
)

// HeapLibrary returns the path of the library that notes the bounds of blocks from malloc, given that of the ICD.
func HeapLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), "libclinic-heap.so")
}

// loaderLibrary returns the path of clinic's own libOpenCL, given that of the ICD.
func loaderLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), foreign.LoaderFolder, "libOpenCL.so.1")
}

// environment returns the program's variables, given the ICD and the run's directory.
//
// They lead to clinic in three ways, of which a program has to keep only one: LD_PRELOAD and LD_LIBRARY_PATH offer
// clinic's own libOpenCL, and OCL_ICD_VENDORS makes any other loader see the run's directory alone.
func environment(o options.Options, library, dir string) []string {
	env := variables(foreign.WithoutLoader(os.Environ())) // this run may be part of another
	env.unset("OCL_ICD_FILENAMES")                        // Khronos's loader adds these to those of the directory
	env.set("OCL_ICD_VENDORS", dir+"/")                   // its older releases put no slash before the file's name
	env.set(options.RunVariable, dir)
	env.set(options.Variable, o.Inherited())

	loader := loaderLibrary(library)
	if folder, ok := listable(filepath.Dir(loader), dir); ok {
		env.set("LD_LIBRARY_PATH", folder, env.get("LD_LIBRARY_PATH"))
		// It comes last, so that a tracer that the user preloads still sees the calls.
		env.set("LD_PRELOAD", env.get("LD_PRELOAD"), filepath.Join(folder, filepath.Base(loader)))
	}
	if o.Checks.Has(options.Bounds) {
		if heap, ok := listable(HeapLibrary(library), dir); ok { // without it, a launch that needs it says so
			env.set("LD_PRELOAD", heap, env.get("LD_PRELOAD"))
		}
	}
	// AddressSanitizer insists on coming first lest its malloc be replaced, but the heap library passes every call on.
	env.set("ASAN_OPTIONS", "verify_asan_link_order=0", env.get("ASAN_OPTIONS"))
	return env
}

// listable returns a path for a file that can stand in the dynamic linker's lists, which have no way to quote their
// separators. That may be a new link in the run's directory.
func listable(path, dir string) (_ string, ok bool) {
	const separators = " :;"
	if _, err := os.Stat(path); err != nil {
		return "", false
	}
	if !strings.ContainsAny(path, separators) {
		return path, true
	}
	link := filepath.Join(dir, filepath.Base(path))
	return link, !strings.ContainsAny(link, separators) && os.Symlink(path, link) == nil
}

// variables are the entries of an environment, each of the form NAME=VALUE.
type variables []string

func (v *variables) get(name string) string {
	for _, entry := range *v {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (v *variables) unset(name string) {
	*v = slices.DeleteFunc(*v, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// set gives a variable the parts that are not empty, with colons between them.
func (v *variables) set(name string, parts ...string) {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	v.unset(name)
	*v = append(*v, name+"="+strings.Join(parts, ":"))
}
