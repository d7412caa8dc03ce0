package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/dev/testbuild"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellPrompt  = regexp.MustCompile(`(?m)^\$ `)
)

// TestTutorial runs the commands of the tutorial in order, and compares what each prints with the page. What follows
// the debugger's prompt there is the command's input.
func TestTutorial(t *testing.T) {
	root, dir := testbuild.Root(t), t.TempDir()
	// Debian's own Python has the packages that the page names.
	path := "PATH=" + filepath.Dir(testbuild.Command(t)) + ":/usr/bin:" + os.Getenv("PATH")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "tutorial"))); err != nil {
		t.Fatal(err)
	}
	blocks := consoleBlock.FindAllStringSubmatch(readPage(t, filepath.Join(root, "docs", "tutorial.md")), -1)
	if len(blocks) == 0 {
		t.Fatal("the tutorial has no commands")
	}
	status := 0
	for _, block := range blocks {
		for _, step := range shellPrompt.Split(block[1], -1)[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			cmd := exec.Command("sh", "-c", fmt.Sprintf("(exit %d); %s", status, line)) // so that $? is the last one's
			cmd.Dir = dir
			cmd.Env = append(testbuild.Environ(), path)
			cmd.Stdin = strings.NewReader(typedIn(shown))
			output, _ := cmd.CombinedOutput() // the page shows the statuses that matter
			status = cmd.ProcessState.ExitCode()
			if !abridges(shown, string(output)) {
				t.Errorf("$ %s\n%s\nbut the tutorial shows:\n%s", line, output, shown)
			}
		}
	}
}

// abridges reports whether a text is the output with some parts replaced by three dots.
func abridges(text, output string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(text), `\.\.\.`+"\n", `(?:.*\n)*`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(output)
}
