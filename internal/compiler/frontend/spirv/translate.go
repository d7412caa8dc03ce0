package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"

	"clinic/internal/compiler/llvm"
	"clinic/internal/sys/helper"
)

// Versions lists the versions of SPIR-V that every usable translator reads in full. Most later modules work too.
var Versions = []string{"1.0", "1.1", "1.2"}

// Translator returns the path and the release of llvm-spirv.
func Translator() (path string, release int, err error) { return helper.Translator(llvm.MajorVersion) }

// Available reports whether modules can be translated.
func Available() bool {
	_, _, err := Translator()
	return err == nil
}

// Bytes returns the module with its constants as they have been set.
func (m *Module) Bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, m.words) // words have a fixed size
	return data
}

// Bitcode translates the module. The error belongs in the build log.
func (m *Module) Bitcode() ([]byte, error) {
	path, release, err := Translator()
	if err != nil {
		return nil, err
	}
	file, err := helper.MemoryFile(string(m.Bytes())) // it opens its input twice, so a pipe will not do
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only memory
	bitcode, log, err := helper.Command{
		Path: path, Files: []*os.File{file}, Limit: helper.TimeLimit,
		Arguments: []string{"-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md", "-o", "-", "/dev/fd/3"},
	}.Run()
	if _, isOverLimit := errors.AsType[helper.LimitError](err); err != nil && !isOverLimit && release < llvm.MajorVersion {
		return nil, fmt.Errorf("error: llvm-spirv-%d cannot read this SPIR-V, as with many valid modules; "+
			"install llvm-spirv-%d, for example with '%s'", release, llvm.MajorVersion, helper.TranslatorCommand(llvm.MajorVersion))
	}
	reason, _, _ := strings.Cut(log, "\n") // a stack dump may follow
	if errors.Is(err, helper.ErrRejected) {
		return nil, errors.New("error: the SPIR-V cannot be translated: " + reason)
	}
	if err != nil {
		return nil, fmt.Errorf("error: the SPIR-V is invalid, or too new for its translator: %w\n%s", err, reason)
	}
	return bitcode, nil
}
