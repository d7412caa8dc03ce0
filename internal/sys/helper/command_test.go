package helper_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"clinic/internal/dev/testshort"
	"clinic/internal/sys/helper"
)

func shell(script string, limit time.Duration, files ...*os.File) (output []byte, log string, err error) {
	return helper.Command{Path: "/bin/sh", Arguments: []string{"-c", script}, Input: []byte("in "), Files: files, Limit: limit}.Run()
}

func TestInputsReachTheOutput(t *testing.T) {
	file, err := helper.MemoryFile("file")
	if err != nil {
		t.Fatal(err)
	}
	output, log, err := shell("/bin/cat - /dev/fd/3; printf warning >&2", helper.TimeLimit, file)
	if err := errors.Join(err, file.Close()); string(output) != "in file" || log != "warning" || err != nil {
		t.Errorf("got %q, %q, %v", output, log, err)
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	if _, log, err := shell("printf why >&2; exit 1", helper.TimeLimit); !errors.Is(err, helper.ErrRejected) || log != "why" {
		t.Errorf("rejection: got %q, %v", log, err)
	}
	if output, _, err := shell("printf half; kill -KILL $$", helper.TimeLimit); output != nil || err == nil || errors.Is(err, helper.ErrRejected) {
		t.Errorf("crash: got %q, %v", output, err)
	}
	if _, _, err := shell("exec /bin/sleep 1000", time.Nanosecond); err == nil || !strings.Contains(err.Error(), "did not finish within 1ns") {
		t.Errorf("hang: got %v", err)
	}
}

func TestLogIsLimited(t *testing.T) {
	_, log, _ := shell("exec >&2; echo first; /usr/bin/head -c 20000000 /dev/zero; echo last", helper.TimeLimit)
	if len(log) > 5<<20 || !strings.HasPrefix(log, "first\n") || !strings.HasSuffix(log, "last\n") || !strings.Contains(log, "middle is left out") {
		t.Errorf("the log has %d bytes: %q", len(log), strings.ReplaceAll(log, "\x00", ""))
	}
}

func TestProcessorTimeIsLimited(t *testing.T) {
	testshort.Skip(t, "it uses up a second of processor time")
	_, _, err := helper.Command{Path: "/bin/sh", Arguments: []string{"-c", "while :; do :; done"}, Limit: helper.TimeLimit, Seconds: 1}.Run()
	if breach, _ := errors.AsType[helper.LimitError](err); breach != "needs more than 1 s of processor time" {
		t.Errorf("got %v", err)
	}
}
