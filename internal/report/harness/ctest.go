package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/sys/helper"
	"clinic/internal/sys/process"
)

const maxListingTime = time.Minute

// A listedTest is a test as 'ctest --show-only=json-v1' describes it.
type listedTest struct {
	Name       string
	Command    []string
	Properties []struct {
		Name  string
		Value any
	}
}

// ctestName returns the name of the test for which ctest has started this process or one of its ancestors.
// It returns nothing if there is no such test, or if several fit.
func ctestName() string {
	for child := os.Getpid(); ; {
		parent, ok := process.Parent(child)
		if !ok {
			return ""
		}
		if process.Name(parent) == "ctest" {
			return nameAmong(listTests(parent), child)
		}
		child = parent
	}
}

// listTests returns the tests that a running ctest knows, or none if it cannot be asked.
func listTests(ctest int) []listedTest {
	// Even a listing replaces the log in its directory. So it is made in another one, which only includes the real one.
	scratch, err := os.MkdirTemp("", "clinic-ctest-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(scratch)
	include := fmt.Appendf(nil, "subdirs([==[%s]==])\n", buildDirectory(ctest))
	if os.WriteFile(filepath.Join(scratch, "CTestTestfile.cmake"), include, 0o600) != nil {
		return nil
	}
	var output bytes.Buffer
	lister, err := helper.Program{
		Path:        process.Executable(ctest),
		Arguments:   append([]string{"--test-dir", scratch, "--show-only=json-v1"}, configuration(ctest)...),
		Environment: process.InitialEnvironment(ctest), // it looks the tests' programs up in PATH
		Stdout:      &output,
	}.Start()
	if err != nil {
		return nil
	}
	defer time.AfterFunc(maxListingTime, lister.Kill).Stop()
	lister.Wait()
	var listing struct{ Tests []listedTest }
	if json.Unmarshal(output.Bytes(), &listing) != nil {
		return nil
	}
	return listing.Tests
}

// buildDirectory finds the directory of a running ctest by the log that it writes there. Its working directory would
// not do, as it changes that to start each test.
func buildDirectory(ctest int) string {
	for _, path := range process.OpenFiles(ctest) {
		if dir, _, found := strings.Cut(path, "/Testing/Temporary/Last"); found {
			return dir
		}
	}
	return process.WorkingDirectory(ctest)
}

// configuration returns the flag by which a running ctest was told the configuration to test, if it was.
func configuration(ctest int) []string {
	words := process.Arguments(ctest)
	for i, word := range words {
		switch {
		case word == "-C" || word == "--build-config":
			return words[i:min(i+2, len(words))]
		case strings.HasPrefix(word, "-C") || strings.HasPrefix(word, "--build-config="):
			return words[i : i+1]
		}
	}
	return nil
}

// nameAmong returns the name of the test that fits a child of ctest best, or nothing if no single one does.
func nameAmong(tests []listedTest, child int) (name string) {
	started := startedProcess{
		process.Arguments(child), process.InitialEnvironment(child), process.WorkingDirectory(child),
	}
	best := 0
	for _, test := range tests {
		switch fit := started.fit(&test); {
		case fit > best:
			best = fit
			name = test.Name
		case fit == best:
			name = ""
		}
	}
	return name
}

// A startedProcess is a child of ctest.
type startedProcess struct {
	arguments, environment []string
	directory              string
}

// fit is 0 if the process cannot be running the test. Otherwise it grows with all that the two agree in,
// as tests may differ only in their variables or their directories.
func (p *startedProcess) fit(test *listedTest) int {
	// The system puts the interpreter of a script before its command.
	start := len(p.arguments) - len(test.Command)
	if len(test.Command) == 0 || start < 0 || !slices.Equal(p.arguments[start:], test.Command) {
		return 0
	}
	fit := len(test.Command)
	for _, property := range test.Properties {
		switch property.Name {
		case "WORKING_DIRECTORY":
			if property.Value == p.directory {
				fit++
			}
		case "ENVIRONMENT":
			variables, _ := property.Value.([]any)
			for _, variable := range variables {
				if slices.Contains(p.environment, fmt.Sprint(variable)) {
					fit++
				} else {
					fit--
				}
			}
		}
	}
	return max(fit, 1)
}
