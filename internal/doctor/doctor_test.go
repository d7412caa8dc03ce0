package doctor

import (
	"os"
	"strconv"
	"testing"

	"clinic/internal/builtins"
	llvmbinding "clinic/internal/llvm"
)

// The command cannot import these packages, which would link it with LLVM. This test does, and so is linked like the library.
func TestDoctorLooksForWhatTheLibraryUses(t *testing.T) {
	if libclcFile != builtins.LibclcPath {
		t.Errorf("libclc is at %s, not %s", builtins.LibclcPath, libclcFile)
	}
	if version, err := llvmVersion(os.Args[0]); version != strconv.Itoa(llvmbinding.MajorVersion) {
		t.Errorf("got LLVM %q, %v", version, err)
	}
}

func TestMissingPartsComeWithTheirCommand(t *testing.T) {
	for command, got := range map[string]result{
		"sudo apt-get install clang-0":  clang("0"),
		"sudo apt-get install libllvm0": llvm("/bin/sh", "0"),
	} {
		if got.state != missing || got.mend != command {
			t.Errorf("got %+v, want %s", got, command)
		}
	}
}
