package process

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// These signals, like os.Interrupt and os.Kill, have a name in Go on every system.
const (
	Hangup     = syscall.SIGHUP
	Quit       = syscall.SIGQUIT
	Terminate  = syscall.SIGTERM
	BrokenPipe = syscall.SIGPIPE
)

// EndingSignals returns the signals that ask a process to end, and that it can catch.
func EndingSignals() []os.Signal { return []os.Signal{Hangup, os.Interrupt, Quit, Terminate} }

// UserSignals returns the signals whose meaning each program defines for itself.
func UserSignals() []os.Signal { return slices.Clone(userSignals) }

// Catch is signal.Notify for those signals that this process was not told to ignore, as nohup does with Hangup.
// An ignored signal stays ignored, and children inherit that.
func Catch(caught chan<- os.Signal, signals ...os.Signal) {
	for _, s := range signals {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
}

// SurviveBrokenPipes makes a write to standard output or error fail with an error if the pipe has no reader.
// Otherwise Go ends the process. Unlike ignoring BrokenPipe, this is not inherited by children.
func SurviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), BrokenPipe) }

// SentByTerminal reports whether a signal that this process has caught is taken to come from a key such as Ctrl-C.
// The terminal has then sent it to the children in the SameSession too.
func SentByTerminal(s os.Signal) bool { return (s == os.Interrupt || s == Quit) && inForeground() }

// Signal sends a signal to a process. It does nothing if the process has ended.
func Signal(pid int, s os.Signal) { sendSignal(pid, s) }

// SignalName returns a name such as "SIGSEGV", or nothing for a signal that has none.
func SignalName(s os.Signal) string { return signalName(s) }

// StatusAfter returns the exit status that a shell gives a process that the signal has ended.
func StatusAfter(s os.Signal) int { return 128 + int(s.(syscall.Signal)) }
