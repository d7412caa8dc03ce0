// Package lcov sums up which lines and branches of the kernels have run, and writes that as a tracefile of lcov's.
//
// Counts are summed up by their place in the user's files. So a file that is built several times, in several processes
// or with different options, has one record, with all the lines that any of those builds has compiled.
package lcov

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/report/journal"
)

// Coverage is that of a whole run. The zero value is empty.
type Coverage struct {
	files    map[string]*file
	launches map[definition]uint64
}

// A definition is a function or a kernel.
type definition struct {
	Place
	name string
}

type file struct {
	calls    map[definition]uint64
	lines    map[int]uint64
	branches map[branchKey]ways
}

type branchKey struct{ line, column, ordinal int }

// ways counts the work-items that have gone each way at a branch.
type ways [2]uint64

func (c *Coverage) add(p *Program, counters journal.Table) {
	if c.files == nil {
		c.files = map[string]*file{}
		c.launches = map[definition]uint64{}
	}
	for _, k := range p.Kernels {
		c.launches[definition{k.Place, k.Name}] += counters.At(k.Counter)
	}
	for _, f := range p.Functions {
		c.file(f.File).calls[definition{f.Place, f.Name}] += counters.At(f.Counter)
	}
	for _, l := range p.Lines {
		c.file(l.File).lines[l.Line] += counters.At(l.Counter)
	}
	for _, b := range p.Branches {
		branches, key := c.file(b.File).branches, branchKey{b.Line, b.Column, b.Ordinal}
		reached, taken := counters.At(b.Reached), counters.At(b.Taken)
		branches[key] = ways{branches[key][0] + taken, branches[key][1] + reached - min(taken, reached)}
	}
}

func (c *Coverage) file(path string) *file {
	if c.files[path] == nil {
		c.files[path] = &file{map[definition]uint64{}, map[int]uint64{}, map[branchKey]ways{}}
	}
	return c.files[path]
}

// Totals returns what the summary of a run says of its coverage.
func (c *Coverage) Totals() *finding.Coverage {
	totals := new(finding.Coverage)
	for _, f := range c.files {
		totals.Lines += len(f.lines)
		totals.LinesRun += countHit(f.lines)
		totals.Branches += 2 * len(f.branches)
		totals.BranchesTaken += f.branchesTaken()
	}
	for _, k := range slices.SortedFunc(maps.Keys(c.launches), compareDefinitions) {
		if c.launches[k] == 0 {
			totals.NeverLaunched = append(totals.NeverLaunched, finding.Frame{Function: k.name, File: k.File, Line: k.Line})
		}
	}
	return totals
}

func compareDefinitions(a, b definition) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.name, b.name))
}

func countHit[Key comparable](counts map[Key]uint64) (hit int) {
	for _, count := range counts {
		if count > 0 {
			hit++
		}
	}
	return hit
}

func (f *file) branchesTaken() (taken int) {
	for _, counts := range f.branches {
		taken += int(min(counts[0], 1) + min(counts[1], 1))
	}
	return taken
}

// Tracefile returns the coverage in the format that the manual of lcov's geninfo describes.
func (c *Coverage) Tracefile() []byte {
	var out bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		f := c.files[path]
		fmt.Fprintf(&out, "TN:\nSF:%s\n", path)
		f.writeFunctions(&out)
		f.writeBranches(&out)
		for _, line := range slices.Sorted(maps.Keys(f.lines)) {
			fmt.Fprintf(&out, "DA:%d,%d\n", line, f.lines[line])
		}
		fmt.Fprintf(&out, "LF:%d\nLH:%d\nend_of_record\n", len(f.lines), countHit(f.lines))
	}
	return out.Bytes()
}

// writeFunctions adds its line to the name of a function if the file has another of that name, as lcov goes by names.
func (f *file) writeFunctions(out *bytes.Buffer) {
	uses := map[string]int{}
	for function := range f.calls {
		uses[function.name]++
	}
	var counts bytes.Buffer
	for _, function := range slices.SortedFunc(maps.Keys(f.calls), compareDefinitions) {
		name := function.name
		if uses[name] > 1 {
			name = fmt.Sprintf("%s@%d", name, function.Line)
		}
		fmt.Fprintf(out, "FN:%d,%s\n", function.Line, name)
		fmt.Fprintf(&counts, "FNDA:%d,%s\n", f.calls[function], name)
	}
	fmt.Fprintf(out, "%sFNF:%d\nFNH:%d\n", &counts, len(f.calls), countHit(f.calls))
}

// writeBranches makes each branch a block, as lcov calls it, and numbers the blocks of a line from the left.
func (f *file) writeBranches(out *bytes.Buffer) {
	blocks := map[int]int{} // by line
	fromLeft := func(a, b branchKey) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column), cmp.Compare(a.ordinal, b.ordinal))
	}
	for _, key := range slices.SortedFunc(maps.Keys(f.branches), fromLeft) {
		for way, count := range f.branches[key] {
			taken := fmt.Sprint(count)
			if f.branches[key] == (ways{}) {
				taken = "-" // the branch was never reached
			}
			fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", key.line, blocks[key.line], way, taken)
		}
		blocks[key.line]++
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", 2*len(f.branches), f.branchesTaken())
}
