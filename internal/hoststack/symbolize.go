package hoststack

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"clinic/internal/finding"
)

// modules holds the executables and libraries that have been read, by path.
var modules = struct {
	sync.Mutex
	byPath map[string]*module
}{byPath: map[string]*module{}}

func symbolize(returns []uintptr) finding.Stack {
	modules.Lock()
	defer modules.Unlock()

	code := mappedCode()
	own := code.find(reflect.ValueOf(mappedCode).Pointer())
	var stack finding.Stack
	for _, address := range returns {
		address-- // from the instruction after the call into the call
		in := code.find(address)
		if in == nil || own != nil && in.path == own.path || isLoader(in.path) {
			continue
		}
		if modules.byPath[in.path] == nil {
			modules.byPath[in.path] = openModule(in.path)
		}
		for _, frame := range modules.byPath[in.path].frames(uint64(address-in.start) + in.offset) {
			frame.Module = in.path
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

func isLoader(path string) bool { return strings.HasPrefix(filepath.Base(path), "libOpenCL.so") }

// A mapping is a part of a file that this process can execute.
type mapping struct {
	start, end uintptr
	offset     uint64
	path       string
}

type mappings []mapping

// mappedCode lists the mappings. Without /proc there are none, and findings have no host stack.
func mappedCode() (code mappings) {
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var m mapping
		var permissions string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &m.start, &m.end, &permissions, &m.offset)
		if slash := strings.IndexByte(line, '/'); err == nil && slash >= 0 && strings.Contains(permissions, "x") {
			m.path = strings.TrimSuffix(line[slash:], "\n")
			code = append(code, m)
		}
	}
	return code
}

func (code mappings) find(address uintptr) *mapping {
	for i, m := range code {
		if m.start <= address && address < m.end {
			return &code[i]
		}
	}
	return nil
}
