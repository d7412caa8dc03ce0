package tool

import "fmt"

// What the library needs of the machine is named here, where the command, which links no LLVM, can look for it too.
const (
	// LibclcPath is libclc's build for NVPTX, which is plain LLVM IR without a target's intrinsics.
	LibclcPath = "/usr/lib/clc/nvptx64--.bc"
	// OldestTranslator is the release of llvm-spirv that Debian 12 packages.
	OldestTranslator = 15
)

// Translator returns the path of llvm-spirv for a release of LLVM, which reads the bitcode of earlier ones but not of later.
func Translator(llvm int) (string, error) {
	for release := llvm; release >= OldestTranslator; release-- {
		if path, err := Find(fmt.Sprint("llvm-spirv-", release)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("SPIR-V needs one of llvm-spirv-%d to llvm-spirv-%d, and none is installed", OldestTranslator, llvm)
}
