package page

import (
	"os"
	"strings"
	"testing"
)

func TestEditedFileIsNotListed(t *testing.T) {
	run := runNamed(t, "plain")
	file := run.Outcome.Findings[0].Stack[0].File
	if err := os.WriteFile(file, []byte(strings.Repeat("never_ran\n", 5)), 0o600); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(pageOf(t, run), "never_ran") {
		t.Error("the page lists lines that were written after the run")
	}
}
