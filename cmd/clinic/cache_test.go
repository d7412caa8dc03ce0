package main

import (
	"regexp"
	"strings"
	"testing"

	"clinic/internal/dev/testbuild"
)

func TestProcessesShareOneCache(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"k.cl":  "kernel void k(global int *out) { *out = 6 * 7; }",
		"k.sim": "k.cl k 1 1 1 1 1 1 <size=4 int fill=0 dump>",
	})
	const script = `export XDG_CACHE_HOME=$PWD; run() { "$0" run --engine jit k.sim; }
		run & run & run & run & wait
		find clinic/code -type f -exec truncate -s 100 {} + && run`
	status, stdout, stderr := runIn(t, dir, "", "sh", "-c", script, testbuild.Command(t))
	if status != 0 || len(regexp.MustCompile(`out\[0\] = 42\n`).FindAllString(stdout, -1)) != 5 || stderr != strings.Repeat("clinic: no errors\n", 5) {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
}
