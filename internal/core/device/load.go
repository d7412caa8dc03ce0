package device

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

//go:embed presets/*.toml
var presets embed.FS

const (
	defaultPreset = "default"
	extension     = ".toml"
	// maxFileSize is hundreds of times the size of a preset.
	maxFileSize = 1 << 20
)

// Default returns the device that a program finds unless the user chooses another.
func Default() Device {
	d, err := loadPreset(defaultPreset)
	if err != nil {
		panic(err) // the file is built in, and tested
	}
	return d
}

// Load returns the device that --device names: a preset, a file if the name has a slash, or the default if it is empty.
// The overrides are those of --limit.
func Load(name string, overrides ...string) (Device, error) {
	d, err := load(name)
	if err == nil {
		err = d.Override(overrides)
	}
	return d, err
}

func load(name string) (Device, error) {
	if name == "" {
		return Default(), nil
	}
	text, err := Text(name)
	if err != nil {
		return Device{}, err
	}
	d, err := parse(name, text)
	d.Chosen = name
	if isPath(name) { // it may have been edited since it was copied
		d.Hardware.Validated = false
	}
	return d, err
}

func isPath(name string) bool { return strings.Contains(name, "/") }

// Presets returns the names of the presets.
func Presets() []string {
	files, _ := presets.ReadDir("presets") // it is built in
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), extension))
	}
	return names
}

// Text returns the file that Load reads for a name.
func Text(name string) ([]byte, error) {
	if !isPath(name) {
		return presetText(name)
	}
	text, err := readFile(name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the device file %s: %w", name, err)
	}
	return text, nil
}

func readFile(path string) ([]byte, error) {
	// Each process of a run reads the file, so a pipe will not do.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("it has more than %d bytes", maxFileSize)
	}
	return text, err
}

func presetText(name string) ([]byte, error) {
	if names := Presets(); !slices.Contains(names, strings.ToLower(name)) {
		return nil, fmt.Errorf("there is no device %q: the presets are %s, or give the path of a file",
			name, strings.Join(names, ", "))
	}
	return presets.ReadFile("presets/" + strings.ToLower(name) + extension)
}

func loadPreset(name string) (Device, error) {
	text, err := presetText(name)
	if err != nil {
		return Device{}, err
	}
	if name != defaultPreset {
		return parse(name, text)
	}
	// The default preset is the base of all others, and has none itself.
	var root file
	err = decode(text, &root, true)
	root.setImpliedFeatures()
	return root.Device, err
}
