package helper

import (
	"path/filepath"

	"clinic/internal/sys/install"
)

// LibclcFile is libclc's build for NVPTX, which is plain LLVM IR without a target's intrinsics.
const LibclcFile = "nvptx64--.bc"

// LibclcPath is the path of the LibclcFile. The builds for other targets lie beside it.
var LibclcPath = findLibclc()

// findLibclc prefers the installation's own copy. The system's libclc may be of another release of LLVM,
// and serves only where there is no such copy, as on systems other than Debian and Ubuntu.
func findLibclc() string {
	own, err := install.Find(filepath.Join(install.LibclcFolder, LibclcFile))
	if err != nil {
		return filepath.Join(systemLibclc, LibclcFile)
	}
	return own
}
