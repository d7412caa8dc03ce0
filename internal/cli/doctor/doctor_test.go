package doctor

import (
	"os"
	"testing"

	llvmbinding "clinic/internal/compiler/llvm"
)

// This test is linked with LLVM, as the library is.
func TestDoctorReadsTheVersionOfLLVM(t *testing.T) {
	if version, err := llvmVersion(os.Args[0]); version != llvmbinding.MajorVersion {
		t.Errorf("got LLVM %d, %v", version, err)
	}
}

func TestMissingPartsComeWithTheirCommand(t *testing.T) {
	for command, got := range map[string]result{
		"sudo apt-get install --no-remove clang-0": clang(0),
		"make": codeGenerator(), // a test binary has no installation
		"sudo apt-get install --no-remove libllvm0": llvm("/bin/sh", 0),
	} {
		if got.state != missing || got.mend != command {
			t.Errorf("got %+v, want %s", got, command)
		}
	}
}
