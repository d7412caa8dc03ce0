package process

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestExitIsThatOfAShell(t *testing.T) {
	for script, want := range map[string]Exit{
		"exit 0":        {},
		"exit 7":        {Status: 7},
		"kill -TERM $$": {Status: 143, Signal: Terminate},
	} {
		for _, session := range []Session{SameSession, NewSession} {
			child, err := Start(exec.Command("sh", "-c", script), session)
			if err != nil {
				t.Fatal(err)
			}
			if exit, err := child.Wait(); err != nil || exit != want {
				t.Errorf("%q ends with %+v, %v", script, exit, err)
			}
		}
	}
}

// startFamily starts a shell in a session of its own, with a child that sleeps.
func startFamily(t *testing.T) (shell *Child, sleeper int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", "sleep 60 & echo $!; wait")
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if shell, err = Start(cmd, NewSession); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, pid := range shell.Members() {
			Signal(pid, os.Kill)
		}
		_, _ = shell.Wait()
	})
	lines := bufio.NewScanner(output)
	lines.Scan()
	if sleeper, err = strconv.Atoi(lines.Text()); err != nil {
		t.Fatal(err)
	}
	return shell, sleeper
}

func TestDescendantsAndTheirNames(t *testing.T) {
	var family Family
	family.Descendants() // a later look must find newcomers too
	shell, sleeper := startFamily(t)
	family.Descendants()
	if got := family.Descendants(); !slices.Equal(got, []int{shell.PID, sleeper}) {
		t.Errorf("the descendants are %v, want %d and %d", got, shell.PID, sleeper)
	}
	if name := Name(shell.PID); name != "sh" {
		t.Errorf("the shell is called %q", name)
	}
}

func TestSessionOutlivesItsLeader(t *testing.T) {
	shell, sleeper := startFamily(t)
	shell.Signal(os.Kill)
	<-shell.Exited
	if got := shell.Members(); !slices.Equal(got, []int{sleeper}) {
		t.Fatalf("the members are %v, want %d", got, sleeper)
	}
	Signal(sleeper, os.Kill)
	for deadline := time.Now().Add(time.Minute); len(shell.Members()) > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a process that was killed is still a member")
		}
	}
}
