package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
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
	hostExtensions   = strings.Fields(".c .h .cc .cpp .cxx .hh .hpp .hxx .inc .inl .cu .m .mm .py .go .rs .java .cs .jl")
	skippedDirs      = strings.Fields("node_modules __pycache__ site-packages dist-packages")
	systemDirs       = strings.Fields("/proc /sys /dev /bin /usr/bin")
)

// ReproducerPrefix starts the name of a C file that clinic has written. It has a copy of a program, which is not the user's own.
const ReproducerPrefix = "reproduce_"

func isReproducer(name string) bool {
	return strings.HasPrefix(name, ReproducerPrefix) && filepath.Ext(name) == ".c"
}

// rank is 1 for a file of kernels, 2 for a file of a host, and 0 for any other.
func rank(path string) int {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case slices.Contains(kernelExtensions, extension):
		return 1
	case slices.Contains(hostExtensions, extension):
		return 2
	}
	return 0
}

// holdsKernels reports whether a file's name says that it is all kernel code, with none of a host.
func holdsKernels(path string) bool { return rank(path) == 1 }

// A corpus holds the files that may have a program's text, best first.
type corpus struct {
	files []corpusFile
	skip  string // a directory to leave out
}

type corpusFile struct {
	path     string
	size     int64
	modified time.Time
	squeezed string
	whole    *program // nil until a search has matched the file
}

// refresh gathers the files at or under some paths. It reads only those that are new or have changed.
func (c *corpus) refresh(roots []string) {
	known := map[string]corpusFile{}
	for _, file := range c.files {
		known[file.path] = file
	}
	c.files = nil
	walked, taken, left := map[string]bool{}, map[string]bool{}, int64(maxBytes)
	for _, root := range roots {
		if walked[root] {
			continue
		}
		walked[root] = true
		share := int64(maxRootBytes)
		for _, path := range c.list(root) {
			info, ok := statFile(path)
			if !ok || taken[path] || info.Size() > min(share, left) {
				continue
			}
			taken[path], share, left = true, share-info.Size(), left-info.Size()
			file := known[path]
			if file.size != info.Size() || !file.modified.Equal(info.ModTime()) {
				content, _ := readFile(path) // an unreadable file matches nothing
				file = corpusFile{path: path, size: info.Size(), modified: info.ModTime()}
				file.squeezed, _ = squeeze(content, false)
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
	level, budget := []string{root}, maxEntries
	for range maxDepth {
		var below []string
		for _, dir := range level {
			entries := c.entries(dir, budget)
			budget -= len(entries)
			for _, entry := range entries {
				switch name := entry.Name(); {
				case entry.IsDir() && name[0] != '.' && !slices.Contains(skippedDirs, name):
					below = append(below, filepath.Join(dir, name))
				case rank(name) > 0 && !isReproducer(name):
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		level = below
	}
	slices.SortStableFunc(paths, func(a, b string) int { return rank(a) - rank(b) })
	return paths
}

// entries returns up to limit entries of a directory, sorted by name.
func (c *corpus) entries(path string, limit int) []os.DirEntry {
	if limit <= 0 || path == c.skip || slices.Contains(systemDirs, path) {
		return nil
	}
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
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

// bestMatches returns the first few of the files that hold the target, and agree most with the program around it.
func (c *corpus) bestMatches(t target) []match {
	var matches []match
	best := 1
	for i := range c.files {
		file := &c.files[i]
		index, score := t.find(file.squeezed)
		if score < best || score == best && len(matches) == maxTies {
			continue
		}
		if content := file.content(); content == nil || !t.ranAs(content, index, holdsKernels(file.path)) {
			continue
		}
		if score > best {
			matches, best = nil, score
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
