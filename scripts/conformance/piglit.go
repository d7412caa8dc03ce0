package main

import (
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A test is an entry of piglit's OpenCL profile.
type test struct {
	name    string
	command []string // relative to piglit's directory
}

// The profile's values are Python literals: a string, or a list of them.
var quoted = regexp.MustCompile(`'([^']*)'`)

// readProfile returns the tests of an installed piglit, by name.
func readProfile(dir string) ([]test, error) {
	file, err := os.Open(filepath.Join(dir, "tests", "cl.xml.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var profile struct {
		Tests []struct {
			Name   string `xml:"name,attr"`
			Option struct {
				Name  string `xml:"name,attr"`
				Value string `xml:"value,attr"`
			} `xml:"option"`
		} `xml:"Test"`
	}
	if err := xml.NewDecoder(text).Decode(&profile); err != nil {
		return nil, err
	}
	var tests []test
	for _, entry := range profile.Tests {
		t := test{name: entry.Name}
		if entry.Option.Name == "filename" {
			t.command = []string{"cl-program-tester"}
		}
		for _, word := range quoted.FindAllStringSubmatch(entry.Option.Value, -1) {
			t.command = append(t.command, word[1])
		}
		if len(t.command) == 0 {
			return nil, fmt.Errorf("%s has no command", t.name)
		}
		t.command[0] = filepath.Join("bin", t.command[0])
		tests = append(tests, t)
	}
	slices.SortFunc(tests, func(a, b test) int { return strings.Compare(a.name, b.name) })
	return tests, nil
}

// An outcome is how a test ended.
type outcome string

const (
	passed  outcome = "pass"
	flagged outcome = "flagged" // it passed, but clinic found an error in it
	skipped outcome = "skip"
	failed  outcome = "fail"
	crashed outcome = "crash" // or ran out of time
)

var verdictLine = regexp.MustCompile(`(?m)^PIGLIT: \{"result": "(\w+)"`)

// foundErrors is the status with which clinic ends a program that would have succeeded.
const foundErrors = 66

func (t test) judge(output []byte, status int) outcome {
	verdict := verdictLine.FindSubmatch(output)
	switch {
	case verdict == nil || !slices.Contains([]int{0, 1, foundErrors}, status):
		return crashed
	case string(verdict[1]) == "skip":
		return skipped
	case string(verdict[1]) != "pass":
		return failed
	case status == foundErrors && !strings.HasPrefix(t.name, "api@"): // those misuse the API on purpose
		return flagged
	}
	return passed
}
