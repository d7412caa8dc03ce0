// Package debug is the debugger's service, which lives in the debugged process and runs its launches.
//
// A launch is a line of work-groups. Those in which nothing can stop run at full speed, and the others one at a
// time in the interpreter. Whether a group can stop is often known only once it has run; the launch then starts
// again from the memory that it found, and runs up to that group. Going backwards is the same, and within a
// group it repeats the user's steps and assignments up to an earlier time.
package debug

import (
	"io"

	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/channel"
)

// A served service is one that a front end has connected to.
type served struct {
	*Service
	channel io.Closer
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	if env.Options.Debug.Channel == "" {
		return nil, nil
	}
	if env.Options.On != "" {
		return nil, api.ErrOnDevice
	}
	s := NewService(env)
	closer, err := channel.Serve(env.Options.Debug.Channel, s)
	if err != nil {
		return nil, err
	}
	return served{s, closer}, nil
}

func (s served) Close() {
	s.Service.Close()
	_ = s.channel.Close() // the process ends anyway
}
