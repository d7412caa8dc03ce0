package cpython

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"clinic/internal/core/finding"
)

var (
	installedPackage = regexp.MustCompile(`/(site|dist)-packages/`)
	standardLibrary  = regexp.MustCompile(`/lib(64)?/python3[.\d]*t?/`)
	// typedIn matches the names that Python and IPython give to what the user types at their prompts.
	typedIn = regexp.MustCompile(`^<(stdin|python-input|ipython-input)`)
)

// topLevel is the function's name in a frame that runs the statements of a file.
const topLevel = "<module>"

// Classify says whose code a frame is in. It may look at the file system.
func Classify(frame finding.Frame) finding.PythonCode {
	file := frame.File
	dir := filepath.Dir(file)
	switch {
	case typedIn.MatchString(file), file == "<string>" && frame.Function == topLevel: // the latter is "python -c"
		return finding.PythonScript
	case strings.HasPrefix(file, "<"), isPyOpenCL(dir): // the former is generated code, or a frozen module
		return finding.PythonBindings
	case installedPackage.MatchString(file):
		return finding.PythonLibrary
	case standardLibrary.MatchString(file):
		return finding.PythonBindings
	case filepath.Base(dir) == "bin" && filepath.Ext(file) == "" && frame.Function == topLevel:
		return finding.PythonLibrary // an installer has made this command, which only calls a package's main function
	}
	return finding.PythonScript
}

// isPyOpenCL tells that package, wherever it is, from a directory of scripts with the same name.
func isPyOpenCL(dir string) bool {
	if filepath.Base(dir) != "pyopencl" {
		return false
	}
	_, err := os.Stat(filepath.Join(dir, "__init__.py"))
	return err == nil
}
