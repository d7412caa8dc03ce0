// Package source reads source files, and finds the file that a piece of a program came from.
//
// OpenCL takes a program as text with no name, yet a finding should name a file and a line that the user can open.
// A Finder tries four ways, in this order:
//
//  1. A #line directive or an #include names the file.
//  2. The text around the place is found in a file near the host program. That may be a file of kernels, or a file
//     of the host that has the kernel in string literals. corpus.go gathers the files, match.go searches them, and
//     verify.go makes sure that the line to be quoted is the one that ran.
//  3. The line comes from a line of a template (template.go), or is translated from Python (translated.go).
//  4. The program's text is saved in a file of its own, and the finding names that.
package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// A Finder gives frames the files that a user can open. It is not safe for concurrent use,
// and touches no file until it is asked about a frame.
type Finder struct {
	preferred []string // directories that the user named
	hostFiles []string // the script, and the source files on the host's stacks
	others    []string // the working directory, and then that of the executable

	corpus corpus
	latest *program // the one that was last asked about
	saved  savedCopies
	texts  map[string][]string // by path; see Lines
	// hostFrames has the results of locateHost, as many findings share their host's stack.
	hostFrames map[finding.Frame]finding.Frame
}

// Places says where to search.
type Places struct {
	SourceDirs []string
	// WorkingDir is where the user started the run.
	WorkingDir string
	// Command is the process's executable and its arguments, which may name a script.
	Command []string
	// SaveDir receives the programs that are found nowhere. If it is empty
	// or cannot be written, a temporary directory does.
	SaveDir string
}

// NewFinder returns a finder for the current process.
func NewFinder(places Places) *Finder {
	f := &Finder{preferred: places.SourceDirs, others: []string{places.WorkingDir}, texts: map[string][]string{}}
	f.hostFrames = map[finding.Frame]finding.Frame{}
	f.saved.dir = places.SaveDir
	f.corpus.skip = places.SaveDir
	for i, word := range places.Command {
		path, err := filepath.Abs(word)
		mayBeScript := i == 1 && filepath.Ext(word) == "" && !strings.HasPrefix(word, "-")
		switch {
		case err != nil:
		case i == 0:
			f.others = append(f.others, filepath.Dir(path))
		case mayBeScript || kindOf(path) != otherFile:
			f.hostFiles = append(f.hostFiles, path)
		}
	}
	return f
}

// Locate fills in the frames of a finding. text is what finding.ProgramFile stands for.
func (f *Finder) Locate(found *finding.Finding, text string) {
	// The host's files come first, as they are where the text is likeliest to be.
	for i := range found.HostStack {
		f.locateHost(&found.HostStack[i])
	}
	for i := range found.Stack {
		f.LocateFrame(&found.Stack[i], text)
	}
	for _, related := range found.Related {
		for i := range related.Stack {
			if related.Host {
				f.locateHost(&related.Stack[i])
			} else {
				f.LocateFrame(&related.Stack[i], text)
			}
		}
	}
	if found.Race == nil {
		return
	}
	for _, access := range found.Race.Accesses {
		for i := range access.Stack {
			f.LocateFrame(&access.Stack[i], text)
		}
	}
}

// programOf returns the program with a text, which becomes the latest.
func (f *Finder) programOf(text string) *program {
	text = strings.TrimPrefix(text, byteOrderMark) // the compiler did not get it
	if f.latest == nil || f.latest.text != text {
		f.latest = newProgram(text)
	}
	return f.latest
}

func (f *Finder) locateHost(frame *finding.Frame) {
	if located, known := f.hostFrames[*frame]; known {
		*frame = located
		return
	}
	original := *frame
	if f.readNamedFile(frame) && frame.IsUsers() && !slices.Contains(f.hostFiles, frame.File) {
		f.hostFiles = append(f.hostFiles, frame.File)
		f.latest = nil // the next search must see this file
	}
	f.hostFrames[original] = *frame
}

// LocateFrame fills in a frame of the program with the given text. A frame that has its line already stays as it is.
func (f *Finder) LocateFrame(frame *finding.Frame, text string) {
	if frame.Source != "" {
		return
	}
	p := f.programOf(text)
	located, known := p.frames[*frame]
	if !known {
		located = *frame
		f.locateIn(p, &located)
		p.frames[*frame] = located
	}
	*frame = located
}

func (f *Finder) locateIn(p *program, frame *finding.Frame) {
	text := p.text
	line := p.physicalLine(frame.File, frame.Line)
	named := *frame
	exists := frame.File != finding.ProgramFile && f.readNamedFile(&named)
	copied := line > 0 && p.sections[p.section(line)].copied
	// Such a file has the lines of the program as they are, and not inside string literals.
	verbatim := copied || holdsKernels(named.File)
	// A #line directive that names a file in another language says what the program was generated from.
	generated := !verbatim && kindOf(named.File) >= templateFile
	switch {
	case exists && line == 0: // the compiler read the file itself
		*frame = named
	case exists && (generated || spells(named.Source, p.line(line), verbatim)):
		if !copied { // the compiler read the program, which has no byte-order mark of that file
			named.Column = frame.Column
		}
		named.Column += columnShift(p.line(line), named.Source)
		*frame = named
	case line > 0 && f.search(frame, p, line):
	case exists && !verbatim: // the line of a host that generates the program
		frame.File = named.File
		setSource(frame, p.line(line))
	case line > 0 && f.searchTemplates(frame, p, line):
	case line > 0 || frame.File == finding.ProgramFile && text != "":
		frame.File = f.saved.path(text)
		frame.Line = line
		setSource(frame, p.line(line))
	case frame.File == finding.ProgramFile:
		frame.File = ""
	}
	f.remember(frame.File)
}

// IsGenerated reports whether a located frame is on a line that no file of the user's has as it ran.
func (f *Finder) IsGenerated(frame finding.Frame) bool {
	return frame.GeneratedFile != "" || frame.File != "" && frame.File == f.saved.lastPath
}

// remember keeps the text of a file that a frame has just been placed in.
func (f *Finder) remember(path string) {
	if f.latest.files[path] {
		return
	}
	f.latest.files[path] = true
	f.texts[path] = ReadLines(path)
}

// Lines returns the lines of a file as they were when a program was last placed in it, or else as they are.
// An edit of the file while its kernel runs then does not change what is shown of that kernel.
func (f *Finder) Lines(path string) []string {
	if lines := f.texts[path]; lines != nil {
		return lines
	}
	return ReadLines(path)
}

// readNamedFile looks for the file that the frame names, and takes the frame's line from it.
func (f *Finder) readNamedFile(frame *finding.Frame) bool {
	if frame.File == "" {
		return false
	}
	var candidates []string
	if path, err := filepath.Abs(frame.File); err == nil {
		candidates = append(candidates, path)
	}
	if !filepath.IsAbs(frame.File) {
		for _, dir := range f.directories() {
			candidates = append(candidates, filepath.Join(dir, frame.File))
		}
	}
	// A program that was built elsewhere names its files as they were there.
	for _, dir := range f.preferred {
		for tail, more := frame.File, true; more; _, tail, more = strings.Cut(tail, "/") {
			candidates = append(candidates, filepath.Join(dir, tail))
		}
	}
	for _, path := range candidates {
		if content, ok := readFile(path); ok {
			if lines := splitLines(content); frame.Line <= lines.count() {
				frame.File = path
				setSource(frame, lines.line(frame.Line))
				return true
			}
		}
	}
	return false
}

// directories lists where to look, best first.
func (f *Finder) directories() []string {
	dirs := slices.Concat(f.preferred, f.others[:1])
	if current, err := os.Getwd(); err == nil {
		dirs = append(dirs, current)
	}
	for _, file := range f.hostFiles {
		dirs = append(dirs, filepath.Dir(file))
	}
	return append(dirs, f.others[1:]...)
}

// search looks in the corpus for a line of the program, by its content and that of its surroundings.
// If it finds the line, it moves the frame there.
func (f *Finder) search(frame *finding.Frame, p *program, line int) bool {
	offset := p.starts[line-1] + max(frame.Column, 1) - 1
	target, ok := p.target(line, offset)
	if !ok {
		return false
	}
	f.refreshFor(p)
	original := *frame
	found := false
	for _, m := range f.corpus.bestMatches(target) {
		candidate := m.place(original, offset-int(p.offsets[target.anchor]))
		// Among files that differ only in layout, the one that has the line to the letter is likeliest.
		exact := strings.Contains(candidate.Source, strings.TrimPrefix(p.line(line), byteOrderMark))
		if exact || !found {
			*frame = candidate
			found = true
		}
		if exact {
			break
		}
	}
	return found
}

// refreshFor brings the corpus up to date, once for each program.
func (f *Finder) refreshFor(p *program) {
	if !p.searched {
		f.corpus.refresh(slices.Concat(f.preferred, f.hostFiles, f.directories()))
		p.searched = true
	}
}

// place moves a frame into the matching file, to the position that lies some bytes past the anchor.
func (m match) place(frame finding.Frame, past int) finding.Frame {
	file := m.whole
	anchor := int(file.offsets[m.index])
	frame.File = m.path
	frame.Line = file.lineAt(anchor)
	if frame.Column > 0 {
		frame.Column = max(anchor+past-file.starts[frame.Line-1], 0) + 1
	}
	setSource(&frame, file.line(frame.Line))
	return frame
}

// setSource stores a line, without the byte-order mark that no editor shows or counts.
func setSource(frame *finding.Frame, line string) {
	frame.Source = strings.TrimPrefix(line, byteOrderMark)
	if frame.Column > 0 {
		frame.Column = max(frame.Column-(len(line)-len(frame.Source)), 1)
	}
}

// columnShift tells how much further right a line of the program stands in a line of a file.
func columnShift(inProgram, inFile string) int {
	code := strings.TrimSpace(strings.TrimPrefix(inProgram, byteOrderMark))
	if at := strings.Index(inFile, code); at >= 0 {
		return at - strings.Index(inProgram, code)
	}
	return 0
}
