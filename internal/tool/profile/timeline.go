package profile

import (
	"time"

	"clinic/internal/core/device"
	"clinic/internal/exec/job"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model"
)

// maxSpans bounds the wavefronts' spans in the timeline of a process.
const maxSpans = 20_000

// A timeline gives commands their times: clinic's own, or with a device those that it would take, one after another.
type timeline struct {
	hardware *device.Hardware // nil for clinic's own times
	launch   *model.Result    // of the launch that is running, if it was modelled

	queues          map[uint64]int
	origin          time.Time
	now             float64
	commands, spans int
}

// add returns the entry for a command that has just ended.
func (t *timeline) add(c job.Command) data.Entry {
	launch := t.launch
	t.launch = nil
	if t.commands++; t.commands > data.MaxCommands {
		return data.Entry{Omitted: 1}
	}
	if t.queues == nil {
		t.queues, t.origin = map[uint64]int{}, c.Start
	}
	if t.queues[c.Queue] == 0 {
		t.queues[c.Queue] = len(t.queues) + 1
	}
	bar := &data.Command{Queue: t.queues[c.Queue], Name: c.Name, Kernel: c.Kernel, Bytes: c.Bytes, Start: t.now}
	switch h := t.hardware; {
	case h == nil:
		bar.Start, bar.Duration = c.Start.Sub(t.origin).Seconds(), c.End.Sub(c.Start).Seconds()
	case launch != nil:
		if bar.Duration = launch.Kernel.Seconds; t.spans+len(launch.Wavefronts) <= maxSpans {
			bar.Wavefronts, t.spans = launch.Wavefronts, t.spans+len(launch.Wavefronts)
		}
	case c.Host:
		bar.Duration = h.LaunchMicroseconds/1e6 + float64(c.Bytes)/(h.HostBandwidth*1e9)
	case c.Bytes > 0: // read and written
		bar.Duration = h.LaunchMicroseconds/1e6 + 2*float64(c.Bytes)/(h.MemoryBandwidth*1e9)
	}
	t.now += bar.Duration
	return data.Entry{Command: bar}
}
