// Command clinic-worker does for the clinic command what needs a compiler but no host program.
// It is a program of its own so that the command starts, and can say what is missing, without LLVM.
package main

import (
	"fmt"
	"os"

	"clinic/internal/report"
	"clinic/internal/report/harness"
	"clinic/internal/tool/session"
)

// tasks are chosen by the first argument. An error from one is about the user's input, and is shown as a refusal.
var tasks = map[string]func(s *session.Session, args []string) error{
	"launch":         launch,
	"analyze":        analyzeSource,
	"analyze-launch": analyzeLaunch,
	"compare":        compareForms,
}

func main() {
	if len(os.Args) < 3 || tasks[os.Args[1]] == nil {
		refuse(fmt.Errorf("%s is not to be run by hand: see 'clinic --help'", os.Args[0]))
	}
	var launchFile string
	if os.Args[1] == "launch" {
		launchFile = os.Args[2]
	}
	s, err := session.OpenFor(launchFile)
	if err != nil {
		report.RecordFailedStart(err)
		refuse(err)
	}
	s.Reporter.NameProcess(harness.CommandLine(os.Args[2:]))
	status := 0
	if err := perform(s, os.Args[1], os.Args[2:]); err != nil {
		s.Reporter.Refuse(err)
		status = report.StatusFailure
	}
	os.Exit(s.Close(status))
}

func perform(s *session.Session, task string, args []string) error {
	if s.Options.NeedsSource {
		if err := requireSource(args); err != nil {
			return err
		}
	}
	return tasks[task](s, args)
}

func refuse(err error) {
	report.Refuse(os.Stderr, err)
	os.Exit(report.StatusFailure)
}
