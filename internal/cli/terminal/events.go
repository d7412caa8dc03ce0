package terminal

import (
	"os"
	"time"

	"clinic/internal/cli/target"
	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
)

// waitAndShow waits for the program, and shows where it stops.
func (d *debugger) waitAndShow() error {
	stop, err := d.wait()
	if stop != nil {
		d.showStop(stop, nil)
	}
	return err
}

// wait returns the next stop, or nil if the program or the debugger ends first.
// The first Ctrl-C asks a kernel to stop. A further one, or one that no kernel can answer, goes to the program.
func (d *debugger) wait() (stop *target.Stop, err error) {
	const hintDelay = 500 * time.Millisecond
	d.queued.lines = nil         // they were for the stop that the program has left
	var overdue <-chan time.Time // nil until Ctrl-C
	for stop == nil && err == nil && d.target.Running() {
		select {
		case s := <-d.endings:
			d.end(s)
			return nil, nil
		case <-d.interrupts:
			if overdue != nil {
				d.target.Signal(os.Interrupt)
			} else if err := d.target.Interrupt(); err != nil {
				d.target.Signal(os.Interrupt)
			} else {
				overdue = time.After(hintDelay)
			}
		case <-overdue:
			d.say("No kernel has stopped yet; the next one will. Ctrl-C again goes to the program, and Ctrl-\\ quits.")
		case notification := <-d.target.Notifications():
			stop, err = d.handleEvents(notification())
		}
	}
	return stop, err
}

// handleEvents prints the events that need no more than a line, and returns the stop or the refusal among them.
func (d *debugger) handleEvents(events []target.Event) (stop *target.Stop, err error) {
	for _, event := range events {
		switch event := event.(type) {
		case *target.Stop:
			stop = event
		case target.MotionRefused:
			err = event.Err
		case target.ProcessLost:
			d.say("Process %d has ended.", event.PID)
		case target.PointChanged:
			if problem := event.Point.Status.Problem; problem != "" {
				d.headline(api.Frame{}, string(finding.Warning), pointTitle(event.Point)+" has no effect: "+problem)
			}
		case target.PointExpired:
			d.say("%s, %s, is deleted, as its variable is gone.", pointTitle(event.Point), d.describePoint(event.Point))
		case target.Output:
			d.write(string(event))
		case target.Exit:
			d.warnOfUnboundPoints()
			d.say("The program has ended; the run's status is %d.", event.Status)
		}
	}
	return stop, err
}

// showStop shows a stop. After a step, it leaves out the work-item and the function if they are the same as at from,
// the stop before. from may be nil.
func (d *debugger) showStop(stop, from *target.Stop) {
	d.depth = 0
	if show := d.queueLists(stop); !show {
		d.listAround(stop.Item.At)
		return
	}
	if stop.InHost() {
		d.say("[%s]", stop.Focus()) // the process has just printed the whole finding
		if at := stop.Finding.At; at.Host {
			d.say("%s", d.describeCall(stop, at, 0))
			d.showLine(stop, at)
		}
		return
	}
	for _, point := range stop.Points {
		if point.ID != target.InternalID {
			d.say("%s, %s", pointTitle(point), d.describePoint(point))
		}
	}
	if f := stop.Finding; f != nil {
		d.headline(f.At, f.Severity, f.Message)
		if f.Detail != "" {
			d.say("  %s", f.Detail)
		}
		if f.Hint != "" {
			d.say("  hint: %s", f.Hint)
		}
	}
	if stop.Reason == api.Interrupted {
		d.say("Interrupted.")
	}
	d.sayAll(stop.Remarks())
	stepped := from != nil && stop.Reason == api.Stepped && stop.Focus() == from.Focus()
	if !stepped && stop.Reason != api.ItemEnded {
		d.say("[%s]", stop.Focus())
	}
	if stop.Item.State == api.Ended {
		if stop.Reason != api.ItemEnded {
			d.say("It has ended.")
		}
		return
	}
	if !stepped || stop.Item.At.Function != from.Item.At.Function {
		d.say("%s", d.describeCall(stop, stop.Item.At, 0))
	}
	d.showLine(stop, stop.Item.At)
	d.showDisplays(stop)
}
