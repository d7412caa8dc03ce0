package openclc

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"clinic/internal/llvm"
)

// A clang is an installed compiler.
type clang struct {
	path     string
	identity string // changes with an upgrade
}

func findClang() (clang, error) {
	name := fmt.Sprintf("clang-%d", llvm.MajorVersion)
	path, err := exec.LookPath(name)
	if err != nil { // a host may run with a bare environment
		path = filepath.Join("/usr/bin", name)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return clang{}, fmt.Errorf("%s is not installed, and kernels cannot be built without it", name)
	}
	info, err := os.Stat(path)
	if err != nil {
		return clang{}, err
	}
	return clang{path, fmt.Sprint(info.Size(), info.ModTime().UnixNano())}, nil
}

// arguments ask for code that does all that the source says, with its names and positions.
func (c clang) arguments() []string {
	headers := filepath.Join(c.path, "../../lib/clang", strconv.Itoa(llvm.MajorVersion), "include")
	return []string{
		"-cc1", "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=CL1.2",
		"-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", headers,
		"-O0", "-disable-llvm-passes", "-disable-llvm-verifier", "-disable-O0-optnone", "-disable-free",
		"-debug-info-kind=standalone", "-fdebug-compilation-dir=.", "-cl-kernel-arg-info",
		"-ferror-limit", "50",
		"-fgnu89-inline",                     // or a plain inline function has no body
		"-fpreserve-vec3-type",               // or an access to a 3-vector touches four lanes
		"-fsanitize-address-use-after-scope", // marks where each variable's life starts
		// These keep the operands of 1/0, INT_MAX+1 and (int)1e30f. The importer drops their checks.
		"-fsanitize=integer-divide-by-zero,float-cast-overflow,signed-integer-overflow",
		"-fsanitize-recover=integer-divide-by-zero,float-cast-overflow",
		"-fsanitize-trap=signed-integer-overflow",
		"-header-include-file", "/dev/fd/3",
		"-emit-llvm-bc", "-o", "-",
		"-remap-file", SourceName + ";/dev/stdin", SourceName,
	}
}

// run compiles the source, and returns the headers that it included too.
func (c clang) run(arguments []string, source string) (Output, []string, error) {
	descriptor, err := unix.MemfdCreate("headers", unix.MFD_CLOEXEC)
	if err != nil {
		return Output{}, nil, fmt.Errorf("running %s: %w", c.path, err)
	}
	headerList := os.NewFile(uintptr(descriptor), "headers")
	defer func() { _ = headerList.Close() }() // it is only memory

	var bitcode, log bytes.Buffer
	command := exec.Command(c.path, arguments...)
	command.Env = []string{} // what is preloaded into the host is not for Clang
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(source), &bitcode, &log
	command.ExtraFiles = []*os.File{headerList}
	// The status is lost in a host that ignores SIGCHLD, so it is the output that tells success.
	status := command.Run()
	output := Output{Log: log.String()}
	crashed := command.ProcessState != nil && !command.ProcessState.Exited()
	switch {
	case bitcode.Len() > 0 && !crashed:
		output.Bitcode = bitcode.Bytes()
	case strings.Contains(output.Log, "error: ") && !crashed:
		return output, nil, ErrSource
	default:
		return output, nil, fmt.Errorf("running %s: %w", c.path, status)
	}
	list, err := io.ReadAll(headerList)
	list = []byte(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(list)))
	return output, strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' }), err
}
