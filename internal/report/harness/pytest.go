package harness

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// pytestVariable holds the name of the current test, and then its phase, as in "test_a.py::test_sum (call)".
const pytestVariable = "PYTEST_CURRENT_TEST"

// PytestName returns the name of a test, given the value of PYTEST_CURRENT_TEST.
func PytestName(value string) string {
	if phase := strings.LastIndex(value, " ("); phase >= 0 {
		return value[:phase]
	}
	return value
}

// The plugin has the form of an installed package, which pytest loads by itself once it is on Python's path. Naming it
// in PYTEST_PLUGINS would break each pytest that is started with another path.
//
//go:embed pytest
var plugin embed.FS

// PluginDirectory returns where InstallPlugin puts the plugin of a run. It belongs in PYTHONPATH.
func PluginDirectory(runDir string) string { return filepath.Join(runDir, "pytest") }

// InstallPlugin writes the plugin that makes pytest heed FailTest.
func InstallPlugin(runDir string) error { return os.CopyFS(runDir, plugin) }

// FailTest leaves the text of an error for the plugin, which fails the test with it.
func FailTest(runDir, test, text string) error {
	name := sha256.Sum256([]byte(test))
	path := filepath.Join(PluginDirectory(runDir), hex.EncodeToString(name[:]))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}
