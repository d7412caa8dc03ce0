// Package process starts the user's program, sends and catches signals, and looks at other processes.
//
// The short-lived programs that clinic runs for its own ends, such as Clang, are started by package helper.
package process

import (
	"os"
	"os/exec"
	"runtime"
	"sync"
)

// A Session says whether a child shares this process's terminal.
type Session int

const (
	// SameSession lets the terminal send its signals, such as that of Ctrl-C, to the child as well.
	SameSession Session = iota
	// NewSession keeps the terminal's signals from the child, which can still read and write there.
	// It also lets Child.Members find all the processes that the child starts.
	NewSession
)

// A Child is a program that this process has started. The system kills it if this process dies.
type Child struct {
	PID int
	// Exited is closed when the child has ended.
	Exited <-chan struct{}

	process *os.Process
	reap    func() (Exit, error)
}

// An Exit says how a process ended.
type Exit struct {
	// Status is the exit status as a shell gives it, also for a process that a signal ended.
	Status int
	// Signal is the one that ended the process, or nil.
	Signal os.Signal
}

// Start starts a command. The caller must call Wait in the end.
func Start(cmd *exec.Cmd, session Session) (*Child, error) {
	cmd.SysProcAttr = childAttributes(session)
	started := make(chan error)
	exited := make(chan struct{})
	child := &Child{Exited: exited, reap: sync.OnceValues(func() (Exit, error) { return reap(cmd) })}
	go func() {
		// Linux kills the child when the thread that started it ends, so this goroutine keeps that thread alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		if session == NewSession {
			// The session is known by the child's ID, which no other process can get until the child is reaped.
			awaitExitWithoutReaping(cmd.Process.Pid)
		} else {
			_, _ = child.reap() // Wait returns the same results
		}
		close(exited)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	child.PID = cmd.Process.Pid
	child.process = cmd.Process
	return child, nil
}

func reap(cmd *exec.Cmd) (Exit, error) {
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return Exit{}, err
	}
	return exitOf(cmd.ProcessState), nil
}

// Wait waits for the child to end, and says how it did.
func (c *Child) Wait() (Exit, error) {
	<-c.Exited
	return c.reap()
}

// Signal sends a signal to the child alone. It does nothing if the child has ended.
func (c *Child) Signal(signal os.Signal) { _ = c.process.Signal(signal) }

// Members returns the living processes of a child that was started in a NewSession: the child and its descendants,
// except those that have started sessions of their own. It must not be called after Wait.
func (c *Child) Members() []int { return sessionMembers(c.PID) }

// IsUnknownFormat reports whether Start failed because the file is nothing that the system can execute.
func IsUnknownFormat(err error) bool { return isUnknownFormat(err) }
