package openclc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSizesAreLimited(t *testing.T) {
	output, err := Compile(Input{Source: strings.Repeat(" ", maxSourceSize+1)})
	if !errors.Is(err, ErrSource) || !strings.Contains(output.Log, "has 67108865 bytes, and the limit is 67108864") {
		t.Errorf("a large source gives %v: %s", err, output.Log)
	}
	output, err = Compile(Input{Options: "-DLONG=" + strings.Repeat("x", 4<<20)})
	if !errors.Is(err, ErrOptions) || !strings.Contains(output.Log, "options are too long") {
		t.Errorf("a long option gives %v: %s", err, output.Log)
	}
}

// Clang takes a device for an empty file, and the cache must not read it to its end.
func TestHeaderThatBecomesADevice(t *testing.T) {
	header := filepath.Join(t.TempDir(), "size.h")
	input := Input{Source: "#include \"" + header + "\"\nconstant int size = SIZE;"}
	if err := os.WriteFile(header, []byte("#define SIZE 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := Compile(input); err != nil {
		t.Fatal(err, output.Log)
	}
	if err := errors.Join(os.Remove(header), os.Symlink("/dev/zero", header)); err != nil {
		t.Fatal(err)
	}
	if _, err := Compile(input); !errors.Is(err, ErrSource) {
		t.Errorf("without SIZE, the error is %v", err)
	}
	input.Options = "-DSIZE=2"
	if output, err := Compile(input); err != nil {
		t.Error(err, output.Log)
	}
}
