package adapter

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlagWithoutEffectIsRefused(t *testing.T) {
	for _, c := range []struct{ program, flag, want string }{
		{"a.sim", "--source=k.cl", "--source has no effect unless a capture is replayed"},
		{"a.sim", "--build-options=-DN", "<nil>"},
		{"host", "--dump-all", "--dump-all has no effect without a .sim file or a capture"},
		{"a.sim", "--dump-all", "<nil>"},
		{"host", "--capture-limit=1", "--capture-limit has no effect without --capture"},
	} {
		_, err := launchArguments{Program: c.program, Flags: []string{c.flag}}.apply()
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %s gives %v, want %s", c.program, c.flag, err, c.want)
		}
	}
}
