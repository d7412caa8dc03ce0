package options

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"clinic/internal/sys/directory"
)

// This file has the parts from which flags are built: functions that parse a value, store it and print it again.

// printed returns a function that gives the present value of a field as a flag would take it.
func printed[T any](field *T) func() []string {
	return func() []string { return []string{fmt.Sprint(*field)} }
}

// ifSet is like printed, but gives nothing for the zero value. It is for flags that would refuse that value.
func ifSet[T comparable](field *T) func() []string {
	return func() []string {
		if *field == *new(T) {
			return nil
		}
		return printed(field)()
	}
}

// store returns a function that parses a text into a field.
func store[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

// collect is store for a flag that may be repeated. It keeps each value once.
func collect(list *[]string, parse func(string) (string, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil && !slices.Contains(*list, value) {
			*list = append(*list, value)
		}
		return err
	}
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(choices, T(text)) {
			return T(text), nil
		}
		return "", fmt.Errorf("choose one of %s", strings.Join(names(choices), ", "))
	}
}

func names[T ~string](choices []T) []string {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return words
}

func between(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("give a whole number from %d to %d", low, high)
		}
		return n, nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("give a time with its unit, such as 500ms, 30s or 2m")
	}
	return duration, nil
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("the name is empty")
	}
	return filepath.Abs(text)
}

// parseOutputName is parsePath for a file that runs on several machines, or several runs on one, may each write.
// It replaces %h by the host's name, %p by the ID of this process, and %% by a percent sign.
func parseOutputName(text string) (string, error) {
	host, err := os.Hostname()
	if err != nil {
		return "", fmt.Errorf("cannot tell the host's name: %w", err)
	}
	return parsePath(strings.NewReplacer("%%", "%", "%h", host, "%p", strconv.Itoa(os.Getpid())).Replace(text))
}

// parseNameOrPath tells a name, such as a preset's, from a path, which it makes absolute.
// A text is a path if it has a slash, or if it has an extension and a file of that name exists.
func parseNameOrPath(text string) (string, error) {
	_, err := os.Stat(text)
	namesFile := err == nil && filepath.Ext(text) != ""
	if text == "" || strings.Contains(text, "/") || namesFile {
		return parsePath(text)
	}
	return text, nil
}

func parseReport(text string) (string, error) {
	if !slices.Contains([]string{JSONLines, SARIF, HTML}, filepath.Ext(text)) {
		return "", fmt.Errorf("the name must end in %s, %s or %s, which picks the form", JSONLines, SARIF, HTML)
	}
	return parseOutputName(text)
}

func parseDirectory(text string) (string, error) {
	if info, err := os.Stat(text); err != nil || !info.IsDir() {
		return "", errors.New("there is no such directory")
	}
	return parsePath(text)
}

// parseOutputDirectory accepts a directory that can be written, or made.
func parseOutputDirectory(text string) (string, error) {
	path, err := parsePath(text)
	if err != nil {
		return "", err
	}
	for existing := path; ; existing = filepath.Dir(existing) {
		if err := directory.CheckWritable(existing); err == nil {
			return path, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot write in %s: %w", existing, err)
		}
	}
}

// checked keeps a text as it is, if it parses.
func checked[T any](parse func(string) (T, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		_, err := parse(text)
		return text, err
	}
}
