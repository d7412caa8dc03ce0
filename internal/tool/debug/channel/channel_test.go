package channel

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/tool/debug/api"
)

// A fake stops when it is interrupted. A method that it lacks panics.
type fake struct {
	api.Service
	stops  chan api.Stop
	config api.Config
}

func (f *fake) Configure(config api.Config) ([]api.Status, error) {
	f.config = config
	return nil, nil
}

func (f *fake) Resume(api.Motion) (api.Stop, error) { return <-f.stops, nil }

func (f *fake) Interrupt() error {
	f.stops <- api.Stop{Reason: api.Interrupted}
	return nil
}

func (f *fake) Source(file string) ([]string, error) {
	if file == "" {
		return nil, errors.New("no such file")
	}
	return []string{file}, nil
}

type link struct {
	*Process
	service  *fake
	server   io.Closer
	orphaned chan struct{}
}

func connect(t *testing.T) link {
	t.Helper()
	dir := filepath.Join(t.TempDir(), strings.Repeat("longer than an address ", 8))
	check(t, os.Mkdir(dir, 0o700))
	listener, err := Listen(dir)
	check(t, err)
	defer listener.Close()
	l := link{service: &fake{stops: make(chan api.Stop, 1)}, orphaned: make(chan struct{})}
	l.server, err = serve(dir, l.service, func() { close(l.orphaned) })
	check(t, err)
	l.Process, err = listener.Accept()
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDataCrossesUnchanged(t *testing.T) {
	l := connect(t)
	if l.PID != os.Getpid() {
		t.Errorf("the peer is %d", l.PID)
	}
	// A filter for the first work-item must not become no filter.
	config := api.Config{Breakpoints: []api.Breakpoint{{ID: 1, Filter: api.Filter{Item: &api.ID{}}}, {ID: 2}}}
	_, err := l.Configure(config)
	check(t, err)
	if diff := cmp.Diff(config, l.service.config); diff != "" {
		t.Error(diff)
	}
	if lines, err := l.Source("caf\xe9"); err != nil || lines[0] != "caf\xe9" {
		t.Errorf("Latin-1 came back as %q, %v", lines, err)
	}
}

func TestFailuresAreAnswers(t *testing.T) {
	l := connect(t)
	if _, err := l.Source(""); err == nil || err.Error() != "no such file" {
		t.Errorf("got %v", err)
	}
	if _, err := l.WorkItems(); err == nil || !strings.Contains(err.Error(), "internal error") {
		t.Errorf("a panic gave %v", err)
	}
	unknown := method[none, int]{"Unknown"}
	if _, err := unknown.call(l.Process, none{}); err == nil || !strings.Contains(err.Error(), "another release") {
		t.Errorf("an unknown method gave %v", err)
	}
	check(t, l.Interrupt())
}

// The service has no methods, so each call that reaches it panics, and the error names the call.
func TestEveryMethodHasAHandlerOfItsName(t *testing.T) {
	l := connect(t)
	l.server.(*server).service = nil
	for m := range reflect.TypeFor[api.Service]().Methods() {
		var arguments []reflect.Value
		for parameter := range m.Type.Ins() {
			arguments = append(arguments, reflect.Zero(parameter))
		}
		results := reflect.ValueOf(l.Process).MethodByName(m.Name).Call(arguments)
		err, _ := results[len(results)-1].Interface().(error)
		if err == nil || !strings.Contains(err.Error(), "the debugger's "+m.Name+":") {
			t.Errorf("%s gave %v", m.Name, err)
		}
	}
}

func TestInterruptOvertakesResume(t *testing.T) {
	l := connect(t)
	go func() { _ = l.Interrupt() }()
	if stop, err := l.Resume(api.Continue); err != nil || stop.Reason != api.Interrupted {
		t.Errorf("got %v, %v", stop, err)
	}
}

func TestProcessDies(t *testing.T) {
	l := connect(t)
	go func() { _ = l.server.(*server).conn.Close() }()
	if _, err := l.Resume(api.Continue); !errors.Is(err, ErrGone) {
		t.Errorf("got %v", err)
	}
	<-l.Gone
}

func TestFrontEndDies(t *testing.T) {
	l := connect(t)
	go func() { _, _ = l.Resume(api.Continue) }()
	check(t, l.Close())
	<-l.orphaned
}

func TestHangingUpAfterTheLastKernelIsHarmless(t *testing.T) {
	l := connect(t)
	l.service.stops <- api.Stop{Reason: api.Closed}
	_, err := l.Resume(api.Continue)
	check(t, err)
	if !l.server.(*server).closed.Load() {
		t.Error("the process would be killed")
	}
}

func TestOpenDirectoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o750))
	_, listenErr := Listen(dir)
	_, serveErr := Serve(dir, &fake{})
	for _, err := range []error{listenErr, serveErr} {
		if err == nil || !strings.Contains(err.Error(), "not private") {
			t.Errorf("got %v", err)
		}
	}
}
