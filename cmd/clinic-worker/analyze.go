package main

import (
	"os"

	"clinic/internal/tool/analyze"
	"clinic/internal/tool/session"
)

// analyzeSource shows the code of a file of OpenCL C.
func analyzeSource(s *session.Session, args []string) error {
	return analyze.File(os.Stdout, args[0], &s.Environment)
}

// analyzeLaunch shows the code of a launch file's kernel.
func analyzeLaunch(s *session.Session, args []string) error {
	file, err := loadAlone(s, args[0])
	if err != nil {
		return unlessReported(err)
	}
	return analyze.Launch(os.Stdout, args[0], &file.Job, &s.Environment)
}
