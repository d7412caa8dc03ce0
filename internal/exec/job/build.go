package job

import (
	"errors"
	"fmt"

	"clinic/internal/exec/kernel"
)

// ErrNotBuilt says that the messages of a build tell why it failed.
var ErrNotBuilt = errors.New("does not build")

// FinishBuild takes a program with its compiler's log and error. It loads the code, if there is any, and reports the log.
func (e *Environment) FinishBuild(p *Program, log string, failure error) (loaded *kernel.Program, err error) {
	if err = failure; err == nil {
		if loaded, err = kernel.Load(p.Code, Settings(&e.Options, &e.Device)); err != nil {
			log += fmt.Sprintln(err)
		}
	}
	e.Reporter.BuildLog(log, p.Source)
	if err != nil && log != "" {
		return nil, errors.Join(ErrNotBuilt, err)
	}
	return loaded, err
}
