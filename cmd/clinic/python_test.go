package main

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var pythons = flag.String("pythons", "/usr/bin/python3", "a pattern for the interpreters that TestPythonFrames runs")

// TestPythonFrames needs only the standard library, so that it can run with every version of CPython.
func TestPythonFrames(t *testing.T) {
	interpreters, err := filepath.Glob(*pythons)
	if err != nil || len(interpreters) == 0 {
		t.Fatalf("no interpreter matches %s (%v)", *pythons, err)
	}
	for _, python := range interpreters {
		t.Run(python, func(t *testing.T) {
			runScripts(t, testscript.Params{Files: []string{"testdata/python/frames.txtar"}}, "PYTHON="+python)
		})
	}
}
