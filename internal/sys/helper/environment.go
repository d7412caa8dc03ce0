package helper

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// A program runs without any environment variables if it can, because the host's are meant for the host. For example,
// a conda environment's LD_LIBRARY_PATH may hold libraries with which the system's Clang does not start.
// But a Clang from an environment module may start only with that variable, and a wrapper script may need others.
// So when a program fails for the first time, it is asked for its version, to learn in which environment it starts.

// environments maps the path of each program that has failed to the variables with which it starts.
var environments sync.Map

// Run returns what the program wrote to its standard output and its standard error.
func (c Command) Run() (output []byte, log string, err error) {
	if known, ok := environments.Load(c.Path); ok {
		return c.runWith(known.([]string))
	}
	bare := []string{}
	output, log, err = c.runWith(bare)
	if _, overLimit := errors.AsType[LimitError](err); err == nil || overLimit {
		return output, log, err
	}
	if starts(c.Path, bare) {
		environments.Store(c.Path, bare)
	} else if inherited := hostEnvironment(); starts(c.Path, inherited) {
		environments.Store(c.Path, inherited)
		return c.runWith(inherited)
	}
	return output, log, err
}

// starts reports whether a program can give its version.
func starts(path string, environment []string) bool {
	_, _, err := Command{Path: path, Arguments: []string{"--version"}, Limit: TimeLimit}.runWith(environment)
	return err == nil
}

// hostEnvironment returns the host's variables without LD_PRELOAD, which may name clinic's own libraries.
func hostEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "LD_PRELOAD=") })
}

// Ask returns a program's answer to an option such as --version. An error includes the program's messages.
func Ask(path, option string) (string, error) {
	output, log, err := Command{Path: path, Arguments: []string{option}, Limit: TimeLimit}.Run()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, log)
	}
	return strings.TrimSpace(string(output)), nil
}
