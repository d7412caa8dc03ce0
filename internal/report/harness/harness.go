// Package harness tells which test a process is running, and makes a test of pytest's fail.
//
// pytest runs many tests in one process, and keeps the name of the current one in an environment variable. ctest starts
// a process for each test and tells it nothing, so the name is looked up by the test's command.
package harness

import (
	"os"
	"regexp"
	"strings"

	"clinic/internal/sys/process"
)

// A Test is what a whole process runs for.
type Test struct {
	Name string
	// FromRunner says that a test runner has given the name, which is otherwise a command line.
	FromRunner bool
}

// OfProcess returns the test that has started this process. That may take as long as starting a program.
func OfProcess() Test {
	// The present environment would not do. If this is pytest itself, that has whichever test first used OpenCL.
	for _, variable := range process.InitialEnvironment(os.Getpid()) {
		if value, found := strings.CutPrefix(variable, pytestVariable+"="); found {
			return Test{Name: PytestName(value), FromRunner: true}
		}
	}
	if name := ctestName(); name != "" {
		return Test{Name: name, FromRunner: true}
	}
	return Test{Name: CommandLine(os.Args)}
}

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// CommandLine joins words as one would type them in a shell.
func CommandLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
