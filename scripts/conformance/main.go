// Command conformance runs piglit's OpenCL tests under clinic, on each engine that it is given.
// It fails unless every test passes without a finding, or ends as known.txt says.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"clinic/internal/sys/helper"
)

//go:embed known.txt
var knownText string

// A rule is a line of known.txt.
type rule struct {
	outcome outcome
	names   *regexp.Regexp
}

func parseRules(text string) (rules []rule) {
	for line := range strings.Lines(text) {
		if word, pattern, found := strings.Cut(strings.TrimSpace(line), " "); found && word != "#" {
			rules = append(rules, rule{outcome(word), regexp.MustCompile("^(" + pattern + ")$")})
		}
	}
	return rules
}

func expected(rules []rule, name string) outcome {
	for _, r := range rules {
		if r.names.MatchString(name) {
			return r.outcome
		}
	}
	return passed
}

type runner struct {
	clinic, piglit string
	cache          string // so that a run neither needs nor fills the user's
	rules          []rule
}

const timeLimit = 5 * time.Minute

func (r *runner) run(t test, engine string) (outcome, []byte) {
	limited, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	arguments := append([]string{"run", "--engine", engine, "--"}, t.command...)
	cmd := exec.CommandContext(limited, r.clinic, arguments...)
	cmd.Dir = r.piglit
	cmd.Env = append(os.Environ(), "CLINIC_OPTIONS=", "XDG_CACHE_HOME="+r.cache, "PIGLIT_SOURCE_DIR="+r.piglit)
	helper.CancelGently(cmd)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		return crashed, []byte(err.Error())
	}
	return t.judge(output, cmd.ProcessState.ExitCode()), output
}

// runAll returns the number of tests that did not end as expected, and prints the complaints in their output.
func (r *runner) runAll(tests []test, engine string) (surprises int) {
	counts := map[outcome]int{}
	var printing sync.Mutex
	var running sync.WaitGroup
	slots := make(chan struct{}, runtime.NumCPU())
	for _, t := range tests {
		slots <- struct{}{}
		running.Go(func() {
			got, output := r.run(t, engine)
			<-slots
			printing.Lock()
			defer printing.Unlock()
			counts[got]++
			if want := expected(r.rules, t.name); got != want {
				surprises++
				fmt.Printf("=== %s, %s: %s, not %s\n$ %s\n%s\n",
					t.name, engine, got, want, strings.Join(t.command, " "), complaints(output))
			}
		})
	}
	running.Wait()
	fmt.Printf("%s: %d of %d passed (%d with findings), %d failed, %d crashed, %d skipped; %d unexpected\n",
		engine, counts[passed]+counts[flagged], len(tests), counts[flagged],
		counts[failed], counts[crashed], counts[skipped], surprises)
	return surprises
}

var complaint = regexp.MustCompile(`(?im)^.*(error|fail|unexpected|panic|could not|does not).*\n`)

func complaints(output []byte) string {
	const most = 12
	return strings.Join(complaint.FindAllString(string(output), most), "")
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	installed, _ := filepath.Glob("/usr/lib/*/piglit") // the pattern is well formed
	r := runner{rules: parseRules(knownText)}
	flag.StringVar(&r.clinic, "clinic", "bin/clinic", "the command to test")
	flag.StringVar(&r.piglit, "piglit", cmp.Or(installed...), "where piglit is installed")
	every := flag.Uint("every", 1, "run only every Nth test")
	match := regexp.MustCompile("")
	flag.TextVar(match, "match", match, "run only the tests whose names match")
	flag.Parse()

	all, err := readProfile(r.piglit)
	if err != nil {
		return fmt.Errorf("cannot read piglit's profile: %w", err)
	}
	var tests []test
	for i, t := range all {
		if uint(i)%max(*every, 1) == 0 && match.MatchString(t.name) {
			tests = append(tests, t)
		}
	}
	if len(tests) == 0 || flag.NArg() == 0 {
		return fmt.Errorf("nothing to run: there are %d tests and %d engines", len(tests), flag.NArg())
	}
	if r.clinic, err = filepath.Abs(r.clinic); err != nil {
		return err
	}
	if r.cache, err = os.MkdirTemp("", "clinic-conformance-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.cache)
	surprises := 0
	for _, engine := range flag.Args() {
		surprises += r.runAll(tests, engine)
	}
	if surprises > 0 {
		return fmt.Errorf("%d tests did not end as scripts/conformance/known.txt says", surprises)
	}
	return nil
}
