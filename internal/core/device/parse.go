package device

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// format is the version of the files' format.
const format = 1

// A header says how to read the rest of a file.
type header struct {
	Format int `toml:"format"`
	// Base is the preset that supplies the keys which the file lacks, such as those of a later release.
	Base string `toml:"base"`
}

type file struct {
	header
	Device
}

// A valueError is an error in the value of a key.
type valueError struct {
	// keys are those involved, as keyLines names them. The error is reported at the first that the file has.
	keys    []string
	message string
}

func (f *valueError) Error() string { return f.message }

func errorAt(key, format string, args ...any) *valueError {
	return &valueError{[]string{key}, fmt.Sprintf(format, args...)}
}

// parse reads the text of a preset. An error starts with the name and the line.
func parse(name string, text []byte) (Device, error) {
	// This drops a byte-order mark, and replaces what is not UTF-8, which does no harm in a comment.
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	var d Device
	if err == nil {
		d, err = interpret(text)
	}
	if err != nil {
		line, message := explain(err, text)
		return Device{}, fmt.Errorf("%s:%d: %s", name, line, message)
	}
	return d, nil
}

// interpret reads a file's keys on top of those of its base preset, and validates the result.
func interpret(text []byte) (Device, error) {
	var f file
	if err := decode(text, &f.header, false); err != nil {
		return Device{}, err
	}
	switch {
	case f.Format == 0:
		return Device{}, errorAt("format",
			"a device file must say 'format = %d'; 'clinic devices default' prints one", format)
	case f.Format != format:
		return Device{}, errorAt("format", "format is %d, but this release of clinic reads format %d", f.Format, format)
	}
	var err error
	if f.Device, err = loadPreset(cmp.Or(f.Base, defaultPreset)); err != nil {
		return Device{}, errorAt("base", "base must be one of %s", strings.Join(Presets(), ", "))
	}
	if err := decode(text, &f, true); err != nil {
		return Device{}, err
	}
	if err := checkTriples(text); err != nil {
		return Device{}, err
	}
	f.setImpliedFeatures()
	return f.Device, f.validate()
}

// checkTriples refuses a list of other than three numbers, which the TOML library would pad or cut to fit the array.
func checkTriples(text []byte) error {
	var values map[string]any
	err := decode(text, &values, false)
	for _, key := range []string{"max_group_shape", "max_image_3d"} {
		if list, given := values[key].([]any); given && len(list) != 3 {
			return errorAt(key, "%s must have 3 numbers", key)
		}
	}
	return err
}

func decode(text []byte, into any, strict bool) error {
	decoder := toml.NewDecoder(bytes.NewReader(text))
	if strict {
		decoder.DisallowUnknownFields()
	}
	return decoder.Decode(into)
}

// wrongType matches the TOML library's error for a value of the wrong type. That error names Go's types, so explain
// rewords it.
var wrongType = regexp.MustCompile(`^cannot (?:decode|store) (?:TOML |an? )?(\w+(?: table)?) .*`)

// explain returns the line of an error, and its cause.
func explain(err error, text []byte) (line int, message string) {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ = unknown.Errors[0].Position()
		return line, fmt.Sprintf("there is no key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	message = strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
		return line, wrongType.ReplaceAllString(message, "this key takes no $1")
	}
	if wrong, ok := errors.AsType[*valueError](err); ok {
		lines := keyLines(text)
		for _, key := range wrong.keys {
			line = cmp.Or(line, lines[key])
		}
	}
	return max(line, 1), message
}

// keyLines returns the line of each key, by its dotted name such as "hardware.units". A string in an array is listed
// too, after the key and a space, as in "extensions cl_khr_fp16".
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	var visit func(prefix string, node *unstable.Node) string
	visit = func(prefix string, node *unstable.Node) (key string) {
		key = prefix
		for parts := node.Key(); parts.Next(); {
			key = strings.TrimPrefix(key+"."+strings.ToLower(string(parts.Node().Data)), ".")
			lines[key] = parser.Shape(parts.Node().Raw).Start.Line
		}
		if node.Kind != unstable.KeyValue {
			return key
		}
		for children := node.Value().Children(); children.Next(); {
			if child := children.Node(); child.Kind == unstable.KeyValue {
				visit(key, child)
			} else if child.Kind == unstable.String {
				lines[key+" "+string(child.Data)] = parser.Shape(child.Raw).Start.Line
			}
		}
		return key
	}
	for table := ""; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = visit("", node)
		}
	}
	return lines
}
