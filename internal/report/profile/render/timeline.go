package render

import (
	"encoding/json"
	"fmt"
	"io"

	"clinic/internal/report/profile/data"
)

// An event is one of Chrome's Trace Event Format. Its times are in microseconds.
type event struct {
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Phase    string         `json:"ph"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Args     map[string]any `json:"args,omitempty"`
}

// A trace numbers and names its tracks as they are first used.
type trace struct {
	Events []event `json:"traceEvents"`
	Unit   string  `json:"displayTimeUnit"`

	processes map[string]int
	threads   map[[2]string]int
}

// Timeline writes the commands and wavefronts in Chrome's trace format. The queues of each process
// are one group of tracks, and the wavefront slots of each unit another.
func Timeline(out io.Writer, p *data.Profile) error {
	t := &trace{Events: []event{}, Unit: "ns", processes: map[string]int{}, threads: map[[2]string]int{}}
	for _, c := range p.Commands {
		bar := event{Name: c.Name, Category: "kernel", Start: c.Start, Duration: c.Duration}
		if !c.Kernel {
			bar.Category = "command"
			bar.Args = map[string]any{"bytes": c.Bytes}
		}
		t.add(fmt.Sprintf("process %d: queues", c.Process), fmt.Sprint("queue ", c.Queue), bar)
		for _, s := range c.Wavefronts {
			t.add(fmt.Sprintf("process %d: unit %d", c.Process, s.Unit), fmt.Sprint("slot ", s.Slot), event{
				Name: fmt.Sprintf("group %d, wavefront %d", s.Group, s.Wavefront), Category: "wavefront",
				Start: c.Start + s.Start, Duration: s.Duration, Args: map[string]any{"kernel": c.Name},
			})
		}
	}
	return json.NewEncoder(out).Encode(t)
}

// add puts an event, whose times are in seconds, on the track that a process's and a thread's names stand for.
func (t *trace) add(process, thread string, e event) {
	// In the format, phase "M" is metadata, and "X" is an event with a start and a duration.
	if t.processes[process] == 0 {
		t.processes[process] = len(t.processes) + 1
		t.Events = append(t.Events, event{
			Name: "process_name", Phase: "M", Process: t.processes[process], Args: map[string]any{"name": process},
		})
	}
	e.Process = t.processes[process]
	track := [2]string{process, thread}
	if t.threads[track] == 0 {
		t.threads[track] = len(t.threads) + 1
		t.Events = append(t.Events, event{
			Name: "thread_name", Phase: "M", Process: e.Process, Thread: t.threads[track],
			Args: map[string]any{"name": thread},
		})
	}
	e.Thread = t.threads[track]
	e.Phase = "X"
	e.Start *= 1e6
	e.Duration *= 1e6
	t.Events = append(t.Events, e)
}
