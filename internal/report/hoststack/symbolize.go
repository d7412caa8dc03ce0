package hoststack

import (
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"clinic/internal/core/finding"
	"clinic/internal/sys/procmaps"
)

// modules holds the executables and libraries that have been read, by path.
var modules = struct {
	sync.Mutex
	byPath map[string]*module
}{byPath: map[string]*module{}}

// symbolize turns return addresses into frames. It leaves out those in clinic's own file and in the ICD loader.
func symbolize(returns []uintptr, code procmaps.Mappings) finding.Stack {
	modules.Lock()
	defer modules.Unlock()

	own, _ := code.At(uint64(reflect.ValueOf(isLoader).Pointer()))
	var stack finding.Stack
	for _, address := range returns {
		address-- // from the instruction after the call into the call
		in, _ := code.At(uint64(address))
		if !in.Executable || !filepath.IsAbs(in.Name) || in.Name == own.Name || isLoader(in.Name) {
			continue
		}
		if modules.byPath[in.Name] == nil {
			modules.byPath[in.Name] = openModule(in.Name)
		}
		offset := uint64(address) - in.Start + in.Offset
		for _, frame := range modules.byPath[in.Name].frames(offset) {
			frame.Module = in.Name
			frame.Offset = offset
			stack = append(stack, frame)
		}
	}
	return withoutStartUp(stack)
}

// withoutStartUp drops the frames through which the C library reaches main.
func withoutStartUp(stack finding.Stack) finding.Stack {
	for i, frame := range stack {
		switch frame.Function {
		case "main":
			return stack[:i+1]
		case "__libc_start_main":
			for i > 0 && stack[i-1].Module == frame.Module {
				i--
			}
			return stack[:i]
		}
	}
	return stack
}

// isLoader reports whether a file is an ICD loader, or one of the libraries that the launcher preloads.
func isLoader(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "libOpenCL.so") || strings.HasPrefix(name, "libclinic-")
}
