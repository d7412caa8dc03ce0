package openclc

import (
	"slices"
	"testing"
)

func TestSwitchesAreNotFoundInValues(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                  nil,
		" -w\t-cl-std=CL2.0\r\n":            {"-w", "-cl-std=CL2.0"},
		`"-cl-mad-enable" -DN=1`:            {"-cl-mad-enable"},
		`-DHELP="try -cl-mad-enable now"`:   nil,
		`-I -cl-mad-enable -cl-opt-disable`: {"-cl-opt-disable"},
		`-w "-g`:                            nil,
	} {
		if got := Switches(text); !slices.Equal(got, want) {
			t.Errorf("%q has the switches %q, want %q", text, got, want)
		}
	}
}

func TestPortableOptionsDropOnlyDirectories(t *testing.T) {
	for text, want := range map[string]string{
		`-I a -DX="1  2"  -I"b c" -w -Id\ e`: `-DX="1  2" -w`,
		`-DHELP="use -Ipath here" "-I/a b"`:  `-DHELP="use -Ipath here"`,
		`-D C='x'`:                           `-D C='x'`,
	} {
		if got := PortableOptions(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}
