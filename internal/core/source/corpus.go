package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/sys/directory"
)

// The bounds of a search, which may start in a home directory or at the root.
const (
	maxEntries   = 20_000 // names looked at under one directory
	maxDepth     = 8
	maxRootBytes = 16 << 20 // read under one directory
	maxBytes     = 48 << 20 // read in all
	maxTies      = 8        // equally good files that are compared more closely
)

var (
	kernelExtensions = strings.Fields(".cl .clh .clc .ocl .opencl .il .isa")
	hostExtensions   = strings.Fields(
		".c .h .cc .cpp .cxx .hh .hpp .hxx .inc .inl .cu .m .mm .py .go .rs .java .cs .jl")
	templateExtensions = strings.Fields(".mako .j2 .jinja .jinja2 .tmpl .tpl .template")
	skippedDirs        = strings.Fields("node_modules __pycache__ site-packages dist-packages")
)

// isSkipped reports whether a directory's name says that it has no file of the user's. PyOpenCL keeps a copy of each
// program in its cache, which would be found in place of the program's template.
func isSkipped(name string) bool {
	return name[0] == '.' || slices.Contains(skippedDirs, name) || strings.HasPrefix(name, "pyopencl-compiler-cache")
}

// ReproducerPrefix starts the name of a C file that clinic has written.
// Such a file has a copy of a program, and the search must not take it for the user's own.
const ReproducerPrefix = "reproduce_"

func isReproducer(name string) bool {
	return strings.HasPrefix(name, ReproducerPrefix) && filepath.Ext(name) == ".c"
}

// A fileKind is what a file's name says about its contents. Kinds that are lower are searched first.
type fileKind int

const (
	kernelFile fileKind = iota
	hostFile
	templateFile
	otherFile
)

func kindOf(path string) fileKind {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case slices.Contains(kernelExtensions, extension):
		return kernelFile
	case slices.Contains(hostExtensions, extension):
		return hostFile
	case slices.Contains(templateExtensions, extension):
		return templateFile
	}
	return otherFile
}

// holdsKernels reports whether a file's name says that it is all kernel code, with none of a host.
func holdsKernels(path string) bool { return kindOf(path) == kernelFile }

// A corpus holds the files that may have a program's text, best first.
type corpus struct {
	files []corpusFile
	skip  string // a directory to leave out
}

type corpusFile struct {
	path     string
	size     int64
	modified time.Time
	squeezed string   // see squeeze
	filter   filter   // of squeezed
	whole    *program // nil until a search has matched the file
}

// refresh gathers the files at or under some paths. It reads only those that are new or have changed.
func (c *corpus) refresh(roots []string) {
	known := map[string]corpusFile{}
	for _, file := range c.files {
		known[file.path] = file
	}
	c.files = nil
	walked := map[string]bool{}
	taken := map[string]bool{}
	left := int64(maxBytes)
	for _, root := range roots {
		if walked[root] {
			continue
		}
		walked[root] = true
		leftForRoot := int64(maxRootBytes)
		for _, path := range c.list(root) {
			info, ok := statFile(path)
			if !ok || taken[path] || info.Size() > min(leftForRoot, left) {
				continue
			}
			taken[path] = true
			leftForRoot -= info.Size()
			left -= info.Size()
			file := known[path]
			if file.filter == nil || file.size != info.Size() || !file.modified.Equal(info.ModTime()) {
				content, _ := readFile(path) // an unreadable file matches nothing
				file = corpusFile{path: path, size: info.Size(), modified: info.ModTime()}
				file.squeezed, _ = squeeze(content, false)
				file.filter = newFilter(file.squeezed)
			}
			file.whole = nil
			c.files = append(c.files, file)
		}
	}
}

// list returns a file itself, or the source files under a directory: kernels first, then the shallowest.
func (c *corpus) list(root string) []string {
	if _, isFile := statFile(root); isFile {
		return []string{root}
	}
	var paths []string
	level := []string{root}
	budget := maxEntries
	for range maxDepth {
		var below []string
		for _, dir := range level {
			entries := c.entries(dir, budget)
			budget -= len(entries)
			for _, entry := range entries {
				switch name := entry.Name(); {
				case entry.IsDir() && !isSkipped(name):
					below = append(below, filepath.Join(dir, name))
				case kindOf(name) != otherFile && !isReproducer(name):
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		level = below
	}
	slices.SortStableFunc(paths, func(a, b string) int { return int(kindOf(a) - kindOf(b)) })
	return paths
}

// entries returns up to limit entries of a directory, sorted by name.
func (c *corpus) entries(path string, limit int) []os.DirEntry {
	if limit <= 0 || path == c.skip || directory.IsSystem(path) {
		return nil
	}
	dir, err := directory.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(limit) // what could be read will do
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// A match is a file, and the index of a target's anchor in its squeezed text.
type match struct {
	*corpusFile
	index int
}

// bestMatches looks for the files that hold the target, and returns those that agree most with the program around it.
// Of equally good files it returns the first few.
func (c *corpus) bestMatches(t target) []match {
	var matches []match
	best := 1
	for i := range c.files {
		file := &c.files[i]
		if !file.filter.mayContain(t.needle()) {
			continue
		}
		index, score := t.find(file.squeezed)
		if score < best || score == best && len(matches) == maxTies {
			continue
		}
		if content := file.content(); content == nil || !t.heldBy(content, index, holdsKernels(file.path)) {
			continue
		}
		if score > best {
			matches = nil
			best = score
		}
		matches = append(matches, match{file, index})
	}
	return matches
}

// content returns the file's whole text, or nil if that has changed since the corpus read it.
func (f *corpusFile) content() *program {
	if f.whole == nil {
		text, _ := readFile(f.path)
		if whole := newProgram(text); whole.squeezed == f.squeezed {
			f.whole = whole
		}
	}
	return f.whole
}
