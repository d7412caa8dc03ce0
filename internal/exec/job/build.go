package job

import (
	"errors"
	"fmt"

	"clinic/internal/exec/kernel"
)

// ErrNotBuilt says that the messages of a build tell why it failed.
var ErrNotBuilt = errors.New("does not build")

// FinishBuild takes a program, with the log and the error of its compilation. It loads the code if that has succeeded,
// and reports the log. The error includes ErrNotBuilt if the log tells the user why the build failed.
func (e *Environment) FinishBuild(p *Program, log string, failure error) (loaded *kernel.Program, err error) {
	err = failure
	if err == nil {
		if loaded, err = kernel.Load(p.Code, Settings(&e.Options, &e.Device)); err != nil {
			log += fmt.Sprintln(err)
		}
	}
	e.Reporter.OwnBuildLog(log, p.Source)
	if err != nil && log != "" {
		return nil, errors.Join(ErrNotBuilt, err)
	}
	return loaded, err
}
