package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
)

// environment returns the program's environment variables, given the path of the ICD and the run's directory.
//
// They lead to clinic in three ways, so the program is checked as long as it keeps any one of them. LD_PRELOAD and
// LD_LIBRARY_PATH each offer clinic's own libOpenCL, and OCL_ICD_VENDORS makes any other loader look for platforms
// only in the run's directory.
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
		if heap, ok := listable(HeapLibrary(library), dir); ok { // if it is missing, a launch that needs it says so
			env.set("LD_PRELOAD", heap, env.get("LD_PRELOAD"))
		}
	}
	// AddressSanitizer refuses to run unless it is the first library, for fear that another replaces its malloc.
	// The heap library passes every call on, so that test can be switched off.
	env.set("ASAN_OPTIONS", "verify_asan_link_order=0", env.get("ASAN_OPTIONS"))
	return env
}

// listable returns a path to a file that can be put in LD_PRELOAD or LD_LIBRARY_PATH. Those lists cannot quote their
// separators, so for a path that has one, it makes a link in the run's directory. It fails if the file is missing.
func listable(path, dir string) (_ string, ok bool) {
	const separators = " :;"
	if _, err := os.Stat(path); err != nil {
		return "", false
	}
	if !strings.ContainsAny(path, separators) {
		return path, true
	}
	link := filepath.Join(dir, filepath.Base(path))
	if strings.ContainsAny(link, separators) {
		return "", false
	}
	err := os.Symlink(path, link)
	return link, err == nil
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
