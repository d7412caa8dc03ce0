package kernel_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/finding"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel/kerneltest"
)

var (
	mutationSeed = flag.Uint64("mutation.seed", 0, "the seed that chooses the mutants")
	mutantCount  = flag.Int("mutation.mutants", 30, "how many mutants each mutator makes, at most")
)

// A mutator plants one kind of bug.
type mutator struct {
	name string
	// share is how many of its mutants must give an error. The rest compute something else, but legally.
	share float64
	edits func(source string) []edit
}

// An edit replaces the bytes of a source from start up to end.
type edit struct {
	start, end int
	text       string
}

var mutators = []mutator{
	{"drop-barrier", 0.75, rewrite(`barrier\(\w+\);`, ";")},
	{"change-fence", 0.75, either(rewrite(`CLK_LOCAL_MEM_FENCE`, "CLK_GLOBAL_MEM_FENCE"), rewrite(`CLK_GLOBAL_MEM_FENCE`, "CLK_LOCAL_MEM_FENCE"))},
	{"shift-index", 0.6, rewrite(index, "[($1) + 1]", "[($1) - 1]")},
	{"scale-index", 0.4, rewrite(index, "[($1) * 2]", "[($1) / 2]", "[($1) & ~1]", "[($1) % 8]")},
	{"confuse-ids", 0.25, either(
		rewrite(`get_global_id`, "get_local_id", "get_group_id"), rewrite(`get_local_id`, "get_global_id"),
		rewrite(`get_global_size`, "get_local_size"), rewrite(`_id\(1\)`, "_id(0)"))},
	{"weaken-guard", 0.5, either(rewrite(` < `, " <= "), rewrite(`if \([^()]*\)`, "if (1)"), rewrite(`if \((\w+) == `, "if ($1 <= 1 + "))},
	{"remove-initialiser", 0.75, either(rewrite(`(?m)^( +\w+ \w+) = [^,;]*;`, "$1;"), rewrite(`(?m)^    \w+\[.*\] = .*;\n( )`, "$1"))},
	{"shrink-buffer", 0.75, shrinkBuffer},
	{"change-launch", 0.5, either(rewrite(`(: u?int = \d+)`, "$1 + 1", "$1 - 1"), rewrite(`(launch \w+ global \d+)`, "${1}0"))},
	{"alias-arguments", 0.4, aliasArguments},
}

// index matches an innermost subscript that is no array's size.
const index = `\[([^\[\]]*[a-z][^\[\]]*)\]`

// rewrite replaces a match of a pattern by any one of some templates.
func rewrite(pattern string, templates ...string) func(string) []edit {
	expression := regexp.MustCompile(pattern)
	return func(source string) (edits []edit) {
		for _, match := range expression.FindAllStringSubmatchIndex(source, -1) {
			for _, template := range templates {
				edits = append(edits, edit{match[0], match[1], string(expression.ExpandString(nil, template, source, match))})
			}
		}
		return edits
	}
}

func either(all ...func(string) []edit) func(string) []edit {
	return func(source string) (edits []edit) {
		for _, one := range all {
			edits = append(edits, one(source)...)
		}
		return edits
	}
}

// bufferLine matches a launch's buffer: its name, its type and its number of elements.
var bufferLine = regexp.MustCompile(`(?m)^//   (\w+): (\w+)\[(\d+)\].*`)

func shrinkBuffer(source string) (edits []edit) {
	for _, match := range bufferLine.FindAllStringSubmatchIndex(source, -1) {
		count, _ := strconv.Atoi(source[match[6]:match[7]])
		edits = append(edits, edit{match[6], match[7], strconv.Itoa(count - 1)}, edit{match[6], match[7], strconv.Itoa(count / 2)})
	}
	return edits
}

// aliasArguments passes an input as the output too, which is each kernel's first buffer: all of it, or all but its start.
func aliasArguments(source string) (edits []edit) {
	lines := bufferLine.FindAllStringSubmatchIndex(source, -1)
	group := func(match []int, n int) string { return source[match[2*n]:match[2*n+1]] }
	output := lines[0]
	for _, input := range lines[1:] {
		if !strings.Contains(group(input, 0), " = ") || group(input, 2) != group(output, 2) {
			continue
		}
		for _, part := range []string{"", "[8:" + group(input, 3) + "]"} {
			alias := fmt.Sprintf("\n//   %s: %s%s", group(output, 1), group(input, 1), part)
			edits = append(edits, edit{output[0], input[1], source[output[1]+1:input[1]] + alias})
		}
	}
	return edits
}

var launchLines = regexp.MustCompile(`// launch .*\n(//   .*\n)*`)

type mutant struct{ name, source string }

// mutants returns the mutator's choice among all that it can make of some files.
func (m mutator) mutants(t *testing.T, paths []string) (mutants []mutant) {
	t.Helper()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source := openclc.Flatten(openclc.Input{Source: string(text)}) // some files include a kernel of the benchmark
		// The correct launch comes first, and leaves code that the JIT must not use for a faulty one.
		correct := launchLines.FindString(source)
		for i, e := range m.edits(source) {
			mutants = append(mutants, mutant{fmt.Sprint(filepath.Base(path), "-", i), correct + source[:e.start] + e.text + source[e.end:]})
		}
	}
	rand.New(rand.NewPCG(*mutationSeed, 0)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	return mutants[:min(len(mutants), *mutantCount)]
}

// TestMutants plants bugs in correct kernels. The JIT, which leaves out what it proves, must find
// what the interpreter finds, which proves nothing. TestFiles shows that the kernels themselves give no finding.
func TestMutants(t *testing.T) {
	testshort.Skip(t, "it compiles hundreds of kernels")
	paths, err := filepath.Glob("testdata/mutation/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files (%v)", err)
	}
	for _, m := range mutators {
		t.Run(m.name, func(t *testing.T) {
			var ran, detected atomic.Int64
			t.Cleanup(func() { // after the parallel tests
				t.Logf("%d of %d mutants gave an error", detected.Load(), ran.Load())
				if float64(detected.Load()) < m.share*float64(ran.Load()) {
					t.Errorf("that is less than %.0f%%", 100*m.share)
				}
			})
			for i, mutant := range m.mutants(t, paths) {
				t.Run(mutant.name, func(t *testing.T) {
					t.Parallel()
					ran.Add(1)
					findings := kerneltest.CompareUnlessEndless(t, mutant.source, target(uint64(i)))
					if slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
						detected.Add(1)
					}
					t.Logf("findings: %d, in\n%s", len(findings), mutant.source)
				})
			}
		})
	}
}
