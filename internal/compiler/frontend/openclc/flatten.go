package openclc

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/core/source"
)

// maxFlatSize is where Flatten stops expanding, as headers that include each other can multiply without end.
const maxFlatSize = 32 << 20

var (
	includeLine = regexp.MustCompile(`^\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>)(.*)`)
	onceLine    = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)
	// commentStart also matches what may hide the start of a comment.
	commentStart = regexp.MustCompile(`/\*|//.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
)

// Flatten returns a source with the files that it includes in place of their #include lines, and with #line directives
// that keep every position. Conditions stay as they are, for whichever compiler gets the text.
func Flatten(input Input) string {
	if !strings.Contains(input.Source, "include") {
		return input.Source
	}
	f := flattener{embedded: input.Headers, named: map[string]string{}}
	if len(f.embedded) > 0 {
		f.directories = []string{HeaderDirectory}
	}
	options, _ := parseOptions(input) // the build has accepted them
	f.directories = append(f.directories, options.searchPath()...)
	for f.askClang(input) {
		// Each round resolves one computed include.
	}
	return f.flatten(input.Source)
}

func (f *flattener) flatten(text string) string {
	f.Reset()
	f.expand(SourceName, "", clean(text))
	return f.String()
}

// A flattener collects the output of Flatten.
type flattener struct {
	strings.Builder
	directories []string
	open        []string // the files that are being expanded, as Clang names them
	embedded    []Header
	// named has the file that each computed include means, by the include chain of its line.
	named  map[string]string
	asking bool // the text is being made for askClang
	asked  bool // and it contains a question
}

// expand writes the text of a file, with its includes expanded. The chain identifies this inclusion of the file: "/3/0"
// is the file that is included by the first line of the file that the source's fourth line includes.
func (f *flattener) expand(path, chain, text string) {
	f.open = append(f.open, path)
	name, number := quote(path), 0 // the position, as #line directives have set it
	inComment := false
	mark := ""
	if path != SourceName {
		mark = source.CopyMark
	}
	for i, line := range slices.Collect(strings.Lines(text)) {
		number++
		if !strings.Contains(line, "#") { // which spares most lines the regular expressions
			f.WriteString(line)
			inComment = endsInComment(line, inComment)
			continue
		}
		chain := chain + "/" + strconv.Itoa(i)
		if !inComment {
			line = f.spellOut(line, chain)
		}
		include := includeLine.FindStringSubmatch(line)
		next, file, renames := source.LineDirective(line)
		switch {
		case inComment:
		case renames:
			number, name = next-1, cmp.Or(file, name)
		case include != nil && f.include(path, chain, include[1], include[2]):
			fmt.Fprintf(f, "#line %d %s%s\n", number, name, mark)
			line = include[3] + "\n"
		}
		f.WriteString(line)
		inComment = endsInComment(line, inComment)
	}
	f.open = f.open[:len(f.open)-1]
}

// include expands the file that is named in quotes or in angle brackets, and reports whether it could.
func (f *flattener) include(includer, chain, quoted, angled string) bool {
	candidates := []string{quoted + angled}
	if !filepath.IsAbs(candidates[0]) {
		candidates = nil
		if quoted != "" {
			candidates = append(candidates, filepath.Dir(includer)+"/"+quoted)
		}
		for _, directory := range f.directories {
			candidates = append(candidates, directory+"/"+quoted+angled)
		}
	}
	for _, path := range candidates {
		contents, found := f.read(path)
		if !found {
			continue
		}
		// A file that includes itself has a guard, or Clang would have refused it.
		isSame := func(open string) bool { return filepath.Clean(open) == filepath.Clean(path) }
		if !slices.ContainsFunc(f.open, isSame) {
			f.header(path, chain, clean(contents))
		}
		return true
	}
	return false
}

func (f *flattener) read(path string) (contents string, found bool) {
	for _, header := range f.embedded {
		if filepath.Clean(path) == filepath.Join(HeaderDirectory, header.Name) {
			return header.Source, f.Len()+len(header.Source) <= maxFlatSize
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || int64(f.Len())+info.Size() > maxFlatSize {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

// header writes an included file. "#pragma once" means nothing within one text, so it becomes an include guard.
func (f *flattener) header(path, chain, text string) {
	once := strings.Contains(text, "once") && onceLine.MatchString(text)
	if once {
		sum := sha256.Sum256([]byte(text))
		text = onceLine.ReplaceAllString(text, "")
		fmt.Fprintf(f, "#ifndef INCLUDED_%X\n#define INCLUDED_%[1]X\n", sum[:6])
	}
	fmt.Fprintf(f, "#line 1 %s%s\n", quote(path), source.CopyMark)
	f.expand(path, chain, text+"\n")
	if once {
		f.WriteString("#endif\n")
	}
}

// endsInComment reports whether a line ends inside a block comment, given whether it starts in one.
func endsInComment(line string, inside bool) bool {
	for {
		if inside {
			var closed bool
			_, line, closed = strings.Cut(line, "*/")
			if !closed {
				return true
			}
		}
		if !strings.Contains(line, "/*") {
			return false
		}
		at := commentStart.FindStringIndex(line)
		if at == nil {
			return false
		}
		inside = line[at[0]:at[1]] == "/*"
		line = line[at[1]:]
	}
}
