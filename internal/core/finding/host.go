package finding

import (
	"path/filepath"
	"slices"
	"strings"
)

// CallSite picks the frame of a host's stack that a user would call the place of the call:
// the innermost one in their own source, past wrappers such as the C++ bindings or PyOpenCL.
func (s Stack) CallSite() Frame {
	if i := s.callSiteIndex(); i >= 0 {
		return s[i]
	}
	if len(s) == 0 {
		return Frame{}
	}
	return Frame{Module: s[0].Module}
}

// callSiteIndex returns -1 if all frames are in bindings.
func (s Stack) callSiteIndex() int {
	if i := slices.IndexFunc(s, Frame.IsUsers); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(s, Frame.inPythonLibrary); i >= 0 {
		return i
	}
	return slices.IndexFunc(s, func(f Frame) bool { return !f.InBindings() })
}

// IsUsers reports whether a located frame of the host is known to be in the user's own source.
func (f Frame) IsUsers() bool {
	if f.Python != "" {
		return f.Python == PythonScript
	}
	return f.Source != "" && !f.InBindings() && filepath.Base(filepath.Dir(f.Module)) != "pyopencl"
}

func (f Frame) inPythonLibrary() bool { return f.Python == PythonLibrary }

// InBindings reports whether a frame of the host is in a library's headers, in cgo's glue or in Python's bindings.
func (f Frame) InBindings() bool {
	if f.Python != "" {
		return f.Python == PythonBindings
	}
	return strings.HasPrefix(f.File, "/usr/include/") || strings.Contains(f.File, "/CL/") || IsLibraryHeader(f.File) ||
		strings.HasPrefix(f.Function, "_cgo_") || strings.HasPrefix(f.Function, "runtime.asmcgocall")
}

// libraryFolders hold the headers of SYCL and of C++, and the source of the functions that SYCL links into kernels.
var libraryFolders = []string{"/include/sycl/", "/include/c++/", "/libdevice/"}

// IsLibraryHeader reports whether a file belongs to SYCL or to the standard library of C++.
func IsLibraryHeader(path string) bool {
	return slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(path, folder) })
}

// fromCallSite returns the stack of a host in Python or SYCL from its call site outwards, and any other stack as it is.
func (s Stack) fromCallSite() Stack {
	inRuntime := func(f Frame) bool { return f.Python != "" || strings.HasPrefix(filepath.Base(f.Module), "libsycl.") }
	if !slices.ContainsFunc(s, inRuntime) {
		return s
	}
	return s[max(s.callSiteIndex(), 0):]
}

// PassOverBindings makes the stacks of a host in Python or SYCL start at the user's own code. Suppressions must
// be tested before that, as they may name any frame. If the bug is in a call that an installed package has made for the
// script, the package's frames become a related place.
func (f *Finding) PassOverBindings() {
	shown := f.HostStack.fromCallSite()
	passed := f.HostStack[:len(f.HostStack)-len(shown)]
	f.HostStack = shown
	for i, related := range f.Related {
		f.Related[i].Stack = related.Stack.fromCallSite()
	}
	if first := slices.IndexFunc(passed, Frame.inPythonLibrary); first >= 0 && f.OnHost() {
		const text = "a library made the call"
		f.Related = append(f.Related, Related{Role: "library", Text: text, Stack: passed[first:], Host: true})
	}
}
