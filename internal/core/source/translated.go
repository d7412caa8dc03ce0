package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file finds the line of Python that a line of a program was translated from, as Compyle does it.
//
// The function keeps its name, and its statements keep their order and nearly all their tokens. So the two functions
// are aligned as diff aligns two files, with the share of tokens that two statements have in common as the measure.

const (
	minLikeness   = 0.6  // of two statements that are aligned
	maxStatements = 1000 // of a function, which bounds the table of the alignment
)

var (
	// token leaves out parentheses and the like, and the suffix that makes a number a float.
	token          = regexp.MustCompile(`([A-Za-z_]\w*)|(\d[\d.]*(?:e-?\d+)?)f?|([-+*/%<>=\[])`)
	pythonFunction = regexp.MustCompile(`^(\s*)def\s+(\w+)\s*\(`)
)

// A statement is the tokens of a statement, and the line on which it starts.
type statement struct {
	tokens []string
	line   int
}

// findTranslated looks for a function of Python that has become the given function of a program.
func findTranslated(files []*corpusFile, p *program, line int, function string) (origin, bool) {
	for _, file := range files {
		if filepath.Ext(file.path) != ".py" || function == "" {
			continue
		}
		script := file.content()
		for _, header := range definitionsOf(script, function) {
			if found := p.translationOf(script, header, function)[line]; found > 0 {
				return origin{file: file, line: found}, true
			}
		}
	}
	return origin{}, false
}

// definitionsOf returns the lines that define a function of Python. A method has its class's name before its own.
func definitionsOf(script *program, function string) (headers []int) {
	for number := 1; number <= script.count(); number++ {
		text := script.text[script.starts[number-1]:script.end(number)]
		if !strings.Contains(text, "def") {
			continue
		}
		match := pythonFunction.FindStringSubmatch(text)
		if match != nil && (function == match[2] || match[1] != "" && strings.HasSuffix(function, "_"+match[2])) {
			headers = append(headers, number)
		}
	}
	return headers
}

// A translation names a function of a program, and the function of Python that it may have come from.
type translation struct {
	function string
	script   *program
	header   int
}

// translationOf returns the line of Python for each line of a function of the program that has one.
// It is empty unless most statements of the Python function are in the program's.
func (p *program) translationOf(script *program, header int, function string) map[int]int {
	key := translation{function, script, header}
	if known, ok := p.translations[key]; ok {
		return known
	}
	python := pythonStatements(script, header)
	ownHeader, own := p.statementsOf(function)
	var origins map[int]int
	if len(python) <= maxStatements && len(own) <= maxStatements {
		origins = align(own, python)
	}
	if 2*len(origins) > len(python) && 4*len(origins) >= len(own) {
		origins[ownHeader] = header
	} else {
		origins = nil
	}
	p.translations[key] = origins
	return origins
}

// statementsOf returns the first line of a function's definition, and the lines of its body that have tokens.
func (p *program) statementsOf(function string) (header int, body []statement) {
	definition := regexp.MustCompile(`\b` + regexp.QuoteMeta(function) + `\s*\([^;{}]*\)\s*\{`)
	at := definition.FindStringIndex(p.text)
	if at == nil {
		return 0, nil
	}
	first := p.lineAt(at[1] - 1)
	_, closing, _ := p.enclosingBraces(first)
	for number := first + 1; number <= p.lineAt(closing); number++ {
		if tokens := tokensOf(p.line(number)); len(tokens) > 0 {
			body = append(body, statement{tokens, number})
		}
	}
	return p.lineAt(at[0]), body
}

// pythonStatements returns the statements of the function that a line defines, without declarations and documentation.
func pythonStatements(script *program, header int) (body []statement) {
	indentation := len(pythonFunction.FindStringSubmatch(script.line(header))[1])
	_, next := logicalLine(script, header)
	for next <= script.count() {
		start := next
		var text string
		text, next = logicalLine(script, start)
		code := strings.TrimLeft(text, " \t")
		if code != "" && len(text)-len(code) <= indentation {
			break
		}
		for part := range strings.SplitSeq(code, ";") {
			isText := quotes.MatchString(part) && !strings.Contains(part, "[") // such as j = declare('int')
			if tokens := tokensOf(part); len(tokens) > 0 && !isText {
				body = append(body, statement{tokens, start})
			}
		}
	}
	return body
}

// logicalLine joins a line of Python with those that continue it, without comments. It also returns the next line's
// number.
func logicalLine(script *program, number int) (text string, next int) {
	for next = number; next <= min(script.count(), number+maxLinesAround); {
		code, _, _ := strings.Cut(script.line(next), "#")
		text += strings.TrimRight(code, " \t")
		next++
		open := strings.Count(text, "(")+strings.Count(text, "[") > strings.Count(text, ")")+strings.Count(text, "]")
		inText := (strings.Count(text, `"""`)+strings.Count(text, `'''`))%2 == 1
		if !open && !inText && !strings.HasSuffix(text, `\`) {
			break
		}
	}
	return text, next
}

func tokensOf(code string) (tokens []string) {
	for _, match := range token.FindAllStringSubmatch(code, -1) {
		tokens = append(tokens, match[1]+match[2]+match[3])
	}
	return tokens
}

// likeness returns the share of their tokens that two statements have in common, from 0 to 1.
func likeness(a, b []string) float64 {
	if len(a) > 1 && len(b) > 1 && a[0] == "for" && slices.Equal(a[:2], b[:2]) { // loops are written differently
		return 1
	}
	left := map[string]int{}
	for _, t := range a {
		left[t]++
	}
	common := 0
	for _, t := range b {
		if left[t] > 0 {
			left[t]--
			common++
		}
	}
	return float64(2*common) / float64(len(a)+len(b))
}

// align pairs statements, in order, so that the sum of their likenesses is greatest. It returns the pairs' lines.
func align(own, python []statement) map[int]int {
	best := make([][]float64, len(own)+1) // the sum for own[i:] and python[j:]
	for i := range best {
		best[i] = make([]float64, len(python)+1)
	}
	for i := range slices.Backward(own) {
		for j := range slices.Backward(python) {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if like := likeness(own[i].tokens, python[j].tokens); like >= minLikeness {
				best[i][j] = max(best[i][j], best[i+1][j+1]+like)
			}
		}
	}
	origins := map[int]int{}
	for i, j := 0, 0; i < len(own) && j < len(python); {
		switch best[i][j] {
		case best[i+1][j]:
			i++
		case best[i][j+1]:
			j++
		default:
			origins[own[i].line] = python[j].line
			i++
			j++
		}
	}
	return origins
}
