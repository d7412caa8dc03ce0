package debug

import (
	"io"

	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/channel"
)

// A served is a service together with the channel to its front end. Closing it closes both.
type served struct {
	*Service
	channel io.Closer
}

// Open returns the debugger as a tool, connected to its front end. It returns nil if the options name no channel.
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
	env.HostFound = s.stopHost
	return served{s, closer}, nil
}

func (s served) Close() {
	s.Service.Close()
	_ = s.channel.Close() // the process ends anyway
}
