package launcher

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A process that outlives the program gets this long to finish its findings.
	gracePeriod  = 3 * time.Second
	pollInterval = 10 * time.Millisecond

	checkpointInterval = time.Second
)

// A relay passes signals on to the program, and keeps the launcher alive to end the run.
type relay struct {
	caught chan os.Signal
	// ending is the last signal passed on that asks a process to end, or 0.
	ending syscall.Signal
}

func catchSignals() *relay {
	r := &relay{caught: make(chan os.Signal, 8)}
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(s) { // as under nohup; the program then inherits that
			signal.Notify(r.caught, s)
		}
	}
	// A closed pipe on standard error must not cost the exit status.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	return r
}

func (r *relay) release() { signal.Stop(r.caught) }

// supervise runs the command until it ends, and calls checkpoint now and then.
func (r *relay) supervise(cmd *exec.Cmd, checkpoint func()) (syscall.WaitStatus, error) {
	// The program must not outlive a launcher that is killed. Linux ties that to the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	ticker := time.NewTicker(checkpointInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			checkpoint()
		case caught := <-r.caught:
			r.forward(caught.(syscall.Signal), cmd.Process)
		case err := <-ended:
			if cmd.ProcessState == nil {
				return 0, err
			}
			return cmd.ProcessState.Sys().(syscall.WaitStatus), nil
		}
	}
}

func (r *relay) forward(s syscall.Signal, program *os.Process) {
	// The terminal has sent these to the program too, and many take a second one as "stop at once".
	if (s == unix.SIGINT || s == unix.SIGQUIT) && inForeground() {
		return
	}
	if s != unix.SIGUSR1 && s != unix.SIGUSR2 {
		r.ending = s
	}
	_ = program.Signal(s) // it may just have ended
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// awaitSurvivors deals with processes that still use OpenCL when the program has ended. A shell or
// make may die of a signal at once, before its child has had it or has said where its kernel stands.
func (r *relay) awaitSurvivors(survivors func() []int) {
	if r.ending != 0 {
		for _, pid := range survivors() {
			_ = unix.Kill(pid, r.ending) // it may just have ended
		}
	}
	for deadline := time.Now().Add(gracePeriod); len(survivors()) > 0 && time.Now().Before(deadline); {
		time.Sleep(pollInterval)
	}
}
