package profile

import (
	"time"

	"clinic/internal/core/device"
	"clinic/internal/exec/job"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model"
)

// maxSpans is how many spans of wavefronts the timeline of a process holds at most.
const maxSpans = 20_000

// A timeline gives each command a start and a duration. With a model of a device, those are estimates for that
// device, on which the commands would run one after another. Without one, they are clinic's own times.
type timeline struct {
	hardware *device.Hardware // nil for clinic's own times
	launch   *model.Result    // of the launch that is running, if it was modelled

	queues          map[uint64]int // numbers them from 1
	origin          time.Time      // the start of the first command
	now             float64        // the end of the last command on the device, in seconds
	commands, spans int            // so far
}

// add returns the entry for a command that has just ended.
func (t *timeline) add(c job.Command) data.Entry {
	launch := t.launch
	t.launch = nil
	t.commands++
	if t.commands > data.MaxCommands {
		return data.Entry{Omitted: 1}
	}
	if t.queues == nil {
		t.queues = map[uint64]int{}
		t.origin = c.Start
	}
	if t.queues[c.Queue] == 0 {
		t.queues[c.Queue] = len(t.queues) + 1
	}
	bar := &data.Command{Queue: t.queues[c.Queue], Name: c.Name, Kernel: c.Kernel, Bytes: c.Bytes, Start: t.now}
	switch h := t.hardware; {
	case h == nil:
		bar.Start = c.Start.Sub(t.origin).Seconds()
		bar.Duration = c.End.Sub(c.Start).Seconds()
	case launch != nil:
		bar.Duration = launch.Kernel.Seconds
		if t.spans+len(launch.Wavefronts) <= maxSpans {
			bar.Wavefronts = launch.Wavefronts
			t.spans += len(launch.Wavefronts)
		}
	case c.Host: // a transfer between the host and the device
		bar.Duration = h.LaunchMicroseconds/1e6 + float64(c.Bytes)/(h.HostBandwidth*1e9)
	case c.Bytes > 0: // a copy within the device, whose bytes are both read and written
		bar.Duration = h.LaunchMicroseconds/1e6 + 2*float64(c.Bytes)/(h.MemoryBandwidth*1e9)
	}
	t.now += bar.Duration
	return data.Entry{Command: bar}
}
