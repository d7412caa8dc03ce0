package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// This file finds the line from which a host has generated a line of its program.
//
// A line of a template qualifies if filling its holes can give the line that ran; see pattern.go. It scores the length
// of its own text, and of the lines around it that give the program's lines around. The best line wins, if it is alone
// in that and scores enough. A wrong place would be worse than the saved copy of the program.

const (
	// The least scores for a literal and for any other line in a file on the host's stack, and for a line elsewhere.
	minLiteralScore, minHostScore, minScore = 6, 10, 40

	maxTemplateSize  = 1 << 20 // bytes
	maxTemplates     = 6       // files that are tried besides those on the host's stack
	maxNeighbours    = 8       // lines on each side that add to a score
	maxLinesAround   = 200     // lines of the program on each side among which those are sought, as a loop makes many
	maxSkipped       = 12      // patterns between two neighbours, such as a branch that the template did not take
	minNeighbourSize = 4       // a line such as "else" says nothing
)

// An origin is a line of a file that may have made a line of a program.
type origin struct {
	file  *corpusFile
	line  int
	score int
}

// searchTemplates looks for the origin of a line of the program. If it finds one, it moves the frame there.
func (f *Finder) searchTemplates(frame *finding.Frame, p *program, line int) bool {
	f.refreshFor(p)
	files := f.templatesFor(p, line, frame.Function)
	var origins []origin
	for _, file := range files {
		origins = append(origins, originsIn(file, slices.Contains(f.hostFiles, file.path), p, line, frame.Column)...)
	}
	best, found := soleBest(origins)
	if translated, ok := findTranslated(files, p, line, frame.Function); ok && (!found || best.score < minScore) {
		best = translated
		found = true
	}
	if !found {
		return false
	}
	frame.File = best.file.path
	frame.Line = best.line
	frame.GeneratedFile = f.saved.path(p.text)
	frame.GeneratedLine = line
	frame.Template = best.file.content().line(best.line)
	setSource(frame, p.line(line))
	indentLike(frame, frame.Template)
	return true
}

// soleBest returns the origin with the highest score, unless another line of its file has that too.
// Among files, the first wins.
func soleBest(origins []origin) (best origin, found bool) {
	if len(origins) == 0 {
		return best, false
	}
	best = slices.MaxFunc(origins, func(a, b origin) int { return cmp.Compare(a.score, b.score) })
	isRival := func(o origin) bool { return o.score == best.score && o.file == best.file && o.line != best.line }
	return best, !slices.ContainsFunc(origins, isRival)
}

// indentLike gives the frame's source the indentation of its origin, so that the column fits that as far as it can.
func indentLike(frame *finding.Frame, original string) {
	const blanks = " \t"
	indentation := original[:len(original)-len(strings.TrimLeft(original, blanks))]
	source := indentation + strings.TrimLeft(frame.Source, blanks)
	if frame.Column > 0 {
		frame.Column = max(frame.Column+len(source)-len(frame.Source), 1)
	}
	frame.Source = source
}

// templatesFor returns the files on the host's stack, and those that have most of the function around a line.
func (f *Finder) templatesFor(p *program, line int, function string) []*corpusFile {
	opening, closing, inFunction := p.enclosingBraces(line)
	if !inFunction {
		opening = p.starts[max(line-maxNeighbours, 1)-1]
		closing = p.end(min(line+maxNeighbours, p.count())) - 1
	}
	key := span{opening, closing}
	if files, known := p.templates[key]; known {
		return files
	}
	needles := p.longestLines(p.lineAt(opening), p.lineAt(closing))
	var files, others []*corpusFile
	shared := map[*corpusFile]int{}
	for i := range f.corpus.files {
		file := &f.corpus.files[i]
		if file.size > maxTemplateSize {
			continue
		}
		shared[file] = file.lengthHeld(needles)
		if function != "" && strings.Contains(file.squeezed, function+"(") {
			shared[file] += minScore
		}
		if slices.Contains(f.hostFiles, file.path) {
			files = append(files, file)
		} else if shared[file] > 0 {
			others = append(others, file)
		}
	}
	slices.SortStableFunc(others, func(a, b *corpusFile) int { return cmp.Compare(shared[b], shared[a]) })
	files = append(files, others[:min(len(others), maxTemplates)]...)
	files = slices.DeleteFunc(files, func(file *corpusFile) bool { return file.content() == nil })
	p.templates[key] = files
	return files
}

// longestLines returns the longest of some lines, squeezed and without braces at their ends.
func (p *program) longestLines(first, last int) (needles []string) {
	const most, shortest = 16, 2 * pieceSize
	for number := first; number <= last; number++ {
		line := p.squeezed[p.squeezedIndex(p.starts[number-1]):p.squeezedIndex(p.end(number))]
		line = strings.Trim(line, "{}")
		if len(line) >= shortest {
			needles = append(needles, line)
		}
	}
	slices.SortStableFunc(needles, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return needles[:min(len(needles), most)]
}

func (f *corpusFile) lengthHeld(needles []string) (length int) {
	for _, needle := range needles {
		if f.filter.mayContain(needle) && strings.Contains(f.squeezed, needle) {
			length += len(needle)
		}
	}
	return length
}

// originsIn returns the lines of a file that may have made the code at a line and a column of a program.
func originsIn(file *corpusFile, onStack bool, p *program, line, column int) (origins []origin) {
	template := file.content()
	patterns := patternsOf(template)
	code := p.codeLine(line)
	for i := range patterns {
		own := &patterns[i]
		whole := own.makes(code.compacted)
		if own.weight < minNeighbourSize || !whole && !own.makesPartAt(code, column) {
			continue
		}
		above, holesAbove := scoreNeighbours(patterns, i, p, line, -1)
		below, holesBelow := scoreNeighbours(patterns, i, p, line, +1)
		score := own.weight + above + below
		// Without any hole, a file elsewhere is no template, but another version of the kernel.
		enough := score >= minScore && (own.hasHoles() || holesAbove || holesBelow)
		if onStack {
			isCode := strings.ContainsAny(strings.Join(own.pieces, ""), "[(=") // and not a name or a sentence
			enough = enough || isCode && (score >= minHostScore || own.literal && score >= minLiteralScore)
		}
		if enough && !inOtherKernel(template, own.line, p) {
			origins = append(origins, origin{file, own.line, score})
		}
	}
	return origins
}

// scoreNeighbours walks up or down from a pattern and from a line of the program, and adds up the weights of the
// patterns that make the lines which it meets. It also reports whether any of those has holes.
func scoreNeighbours(patterns []pattern, at int, p *program, line, step int) (score int, holes bool) {
	neighbours := 0
	for distance := 1; distance <= maxLinesAround && neighbours < maxNeighbours; distance++ {
		code := p.codeLine(line + step*distance).compacted
		for skipped := 0; skipped <= maxSkipped && code != ""; skipped++ {
			next := at + step*(skipped+1)
			if next < 0 || next >= len(patterns) {
				break
			}
			if neighbour := &patterns[next]; neighbour.weight >= minNeighbourSize && neighbour.makes(code) {
				score += max(neighbour.weight-skipped, 1)
				holes = holes || neighbour.hasHoles()
				neighbours++
				at = next
				break
			}
		}
	}
	return score, holes
}

// kernelHeader finds the name of a kernel, or as much of it as comes before a hole.
var kernelHeader = regexp.MustCompile(`kernel\s+void\s+(\w*)`)

// inOtherKernel reports whether a line of a template is in a kernel of which a program knows nothing.
func inOtherKernel(template *program, line int, p *program) bool {
	for number := line; number >= max(line-maxLinesAround, 1); number-- {
		text := template.line(number)
		if match := kernelHeader.FindStringSubmatch(text); match != nil {
			return !strings.Contains(p.text, match[1]) && !strings.Contains(template.text, `"`+match[1]+`"`)
		}
		if code := strings.TrimSpace(text); number < line && endsKernelOrText(code) {
			break
		}
	}
	return false
}

func endsKernelOrText(code string) bool {
	return strings.Contains(code, `"""`) || strings.Contains(code, `'''`) || strings.HasSuffix(code, `")`)
}

// patternsOf returns what the lines of a file may stand for, if it is a template.
func patternsOf(template *program) []pattern {
	if template.asTemplate == nil {
		template.asTemplate = readPatterns(template.lines)
	}
	return template.asTemplate
}

// codeLine returns a line of the program, which is empty if there is no such line.
func (p *program) codeLine(number int) *codeLine {
	if p.codeLines[number] == nil {
		line := &codeLine{text: p.line(number)}
		line.compacted, line.offsets = compact(line.text)
		p.codeLines[number] = line
	}
	return p.codeLines[number]
}
