package main

import (
	"errors"
	"os"
	"strconv"

	"clinic/internal/tool/analyze"
	"clinic/internal/tool/session"
)

// analyzeFile takes the path, the size of a group and the bytes of the __local arguments.
func analyzeFile(s *session.Session, args []string) error {
	if len(args) != 3 {
		return errors.New("analyze takes three arguments")
	}
	groupSize, groupErr := strconv.ParseUint(args[1], 10, 32)
	localBytes, localErr := strconv.ParseUint(args[2], 10, 32)
	if err := errors.Join(groupErr, localErr); err != nil {
		return err
	}
	request := analyze.Request{Path: args[0], GroupSize: groupSize, LocalBytes: localBytes}
	return analyze.Run(os.Stdout, request, &s.Environment)
}
