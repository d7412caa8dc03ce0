package options

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/core/device"
)

// accepted returns the options of a command line of Oclgrind's, or the error that would keep a run from starting.
func accepted(args ...string) (Options, error) {
	o, _, err := AsOclgrind(args, false)
	if err == nil {
		_, err = device.Load("", o.Limits...)
	}
	return o, err
}

func TestEveryNumberThatOclgrindTakesIsAccepted(t *testing.T) {
	for _, f := range oclgrindFlags {
		if f.argument != "N" && f.argument != "BYTES" {
			continue
		}
		for _, n := range []uint64{1, 1000, 2048, 1 << 20, 1<<32 - 1} {
			o, err := accepted("--"+f.name, fmt.Sprint(n))
			lowered := f.most != 0 && n > f.most
			if err != nil || lowered != (len(o.Oclgrind.Notes) == 1) {
				t.Errorf("--%s %d gives %v, and the notes %q", f.name, n, err, o.Oclgrind.Notes)
			}
		}
		if f.most == 0 {
			continue
		}
		if _, err := accepted("--"+f.name, "many"); err == nil {
			t.Errorf("--%s takes a word", f.name)
		}
		o := Default()
		err := o.parseWords([]string{fmt.Sprint(f.flag, f.most+1)})
		if _, deviceErr := device.Load("", o.Limits...); err == nil && deviceErr == nil {
			t.Errorf("--%s is lowered to %d, although clinic takes more", f.name, f.most)
		}
	}
}

func TestOnlyOneTurnsOnAVariableOfOclgrind(t *testing.T) {
	t.Setenv(RunVariable, "")
	for value, want := range map[string]bool{"1": true, "0": false, "true": true} {
		t.Setenv("OCLGRIND_DATA_RACES", value)
		if o, err := accepted(); err != nil || o.Checks.Has(Races) != want {
			t.Errorf("%q gives the checks %v (%v)", value, o.Checks, err)
		}
	}
}

func TestOclgrindsDebuggerComesBeforeItsCounts(t *testing.T) {
	for _, args := range [][]string{{"-i", "--inst-counts"}, {"--inst-counts", "-i"}} {
		o, err := accepted(args...)
		noted := strings.Contains(fmt.Sprint(o.Oclgrind.Notes), "not counted")
		if err != nil || o.Oclgrind.Command != "debug" || !noted {
			t.Errorf("%v gives %+v (%v)", args, o.Oclgrind, err)
		}
	}
}

func TestOclgrindsFlagsMayFollowALaunchFile(t *testing.T) {
	for takesLaunchFile, want := range map[bool][]string{true: {"file"}, false: {"file", "--data-races"}} {
		o, rest, err := AsOclgrind([]string{"file", "--data-races"}, takesLaunchFile)
		if err != nil || !slices.Equal(rest, want) || o.Checks.Has(Races) != takesLaunchFile {
			t.Errorf("got %v with the checks %v (%v), want %v", rest, o.Checks, err, want)
		}
	}
}
