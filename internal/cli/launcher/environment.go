package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
	"clinic/internal/report/harness"
)

// environment returns the program's environment variables, given the path of the ICD and the run's directory.
//
// They lead to clinic in three ways. LD_LIBRARY_PATH offers clinic's own libOpenCL. For a program that has another
// loader, OCL_ICD_VENDORS names clinic as the only driver, and LD_PRELOAD replaces any other driver that it opens.
// The first two lead through the run's directory, so a process that keeps only one of them still finds its run.
func environment(o options.Options, library, dir string) []string {
	if o.Coverage != "" {
		o.CoverageDir = dir
	}
	env := variables(foreign.WithoutLoader(os.Environ())) // this run may be part of another
	env.unset("OCL_ICD_FILENAMES")                        // Khronos's loader adds these to those of the directory
	env.set("OCL_ICD_VENDORS", vendorsFolder(dir)+"/")    // its older releases put no slash before the file's name
	env.set(options.RunVariable, dir)
	env.set(options.Variable, o.Inherited())
	env.set("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl") // Intel's runtime of SYCL otherwise admits only Intel's devices

	// Both come last, so that the user's own libOpenCL and whatever the user preloads stay in use.
	folders := []string{loaderLink(dir), filepath.Dir(loaderLibrary(library))}
	if folder, ok := firstListable(folders...); ok {
		env.set("LD_LIBRARY_PATH", env.get("LD_LIBRARY_PATH"), folder)
	}
	// The installation is preferred here. A process may outlive the run's directory, and the dynamic linker complains
	// of a preloaded library that is missing.
	dlsym := dlsymLibrary(library)
	if path, ok := firstListable(dlsym, filepath.Join(loaderLink(dir), filepath.Base(dlsym))); ok {
		env.set("LD_PRELOAD", env.get("LD_PRELOAD"), path)
	}
	if o.Checks.Has(options.Bounds) {
		if heap, ok := listable(HeapLibrary(library), dir); ok { // if it is missing, a launch that needs it says so
			env.set("LD_PRELOAD", heap, env.get("LD_PRELOAD"))
		}
	}
	if o.FailTests {
		env.set("PYTHONPATH", env.get("PYTHONPATH"), harness.PluginDirectory(dir))
	}
	// AddressSanitizer refuses to run unless it is the first library, for fear that another replaces its malloc.
	// The heap library passes every call on, so that test can be switched off.
	// Its guess at the size of a loaded library's thread-local memory is wrong now and then, and LeakSanitizer then
	// crashes. It finds that memory without the guess, as a block that the dynamic linker has allocated.
	env.set("ASAN_OPTIONS", "verify_asan_link_order=0:intercept_tls_get_addr=0", env.get("ASAN_OPTIONS"))
	return env
}

// firstListable returns the first of some paths that can be put in LD_PRELOAD or LD_LIBRARY_PATH.
// Those lists cannot quote their separators.
func firstListable(paths ...string) (_ string, ok bool) {
	const separators = " :;"
	for _, path := range paths {
		if !strings.ContainsAny(path, separators) {
			return path, true
		}
	}
	return "", false
}

// listable returns a path to a file that can be put in LD_PRELOAD. If the file's own path cannot, it makes a link in
// the run's directory. It fails if the file is missing.
func listable(path, dir string) (_ string, ok bool) {
	if _, err := os.Stat(path); err != nil {
		return "", false
	}
	link := filepath.Join(dir, filepath.Base(path))
	chosen, ok := firstListable(path, link)
	if chosen == link {
		ok = os.Symlink(path, link) == nil
	}
	return chosen, ok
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
