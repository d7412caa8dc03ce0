package helper

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// This file finds LLVM's programs. The library runs them, and 'clinic doctor', which links no LLVM, looks for them too.

// OldestTranslator is the release of llvm-spirv that Debian 12 packages.
const OldestTranslator = 15

// candidates returns the programs of a name in the order of PATH and of some further directories, each where it really is.
//
// Wrappers such as ccache, distcc and icecc put links to themselves into PATH, under the names of the programs
// that they wrap. Such a link comes last, and is not resolved, since its name tells the wrapper what to run.
func candidates(name string, further ...string) []string {
	withoutRelease := strings.TrimRight(name, "-0123456789")
	directories := append(filepath.SplitList(os.Getenv("PATH")), systemPrograms) // a host may run without any PATH
	var programs, wrappers []string
	for _, directory := range append(directories, further...) {
		path, err := exec.LookPath(filepath.Join(directory, name))
		if err != nil || !filepath.IsAbs(directory) {
			continue
		}
		target, err := filepath.EvalSymlinks(path)
		if base := filepath.Base(target); err == nil && (base == name || base == withoutRelease) {
			programs = append(programs, target)
		} else {
			wrappers = append(wrappers, path)
		}
	}
	return slices.Concat(programs, wrappers)
}

// Clang returns the path of a release of Clang, and the directory of the headers that come with it.
//
// It prefers a program that has those headers beside it. A script or a hard link that wraps Clang has none.
// If there are only wrappers, it asks them where the headers are.
func Clang(llvm int) (path, headers string, err error) {
	name := fmt.Sprint("clang-", llvm)
	paths := candidates(name)
	if len(paths) == 0 {
		return "", "", fmt.Errorf("%s is not installed", name)
	}
	for _, path := range paths {
		headers := filepath.Join(path, "../../lib/clang", strconv.Itoa(llvm), "include")
		if exists(filepath.Join(headers, openCLHeader)) {
			return path, headers, nil
		}
	}
	for _, path := range paths {
		resources, _ := Ask(path, "-print-resource-dir") // without an answer the next one is asked
		headers := filepath.Join(resources, "include")
		if resources != "" && exists(filepath.Join(headers, openCLHeader)) {
			return path, headers, nil
		}
	}
	return "", "", fmt.Errorf("%s does not lead to a Clang that has the header %s", paths[0], openCLHeader)
}

// openCLHeader is the header that Clang includes in every OpenCL program.
const openCLHeader = "opencl-c-base.h"

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Translator returns the path and the release of the newest llvm-spirv whose output a release of LLVM can read.
// LLVM reads the bitcode of earlier releases, but not that of later ones.
func Translator(llvm int) (path string, release int, err error) {
	inConda := condaPrograms()
	for release := llvm; release >= OldestTranslator; release-- {
		if paths := candidates(fmt.Sprint("llvm-spirv-", release), inConda...); len(paths) > 0 {
			return paths[0], release, nil
		}
	}
	return "", 0, fmt.Errorf("SPIR-V needs one of llvm-spirv-%d to llvm-spirv-%d, and none is installed",
		OldestTranslator, llvm)
}

// TranslatorCommand returns the command that installs a release of llvm-spirv, where the system has no such package.
func TranslatorCommand(release int) string {
	return fmt.Sprint("conda create -n spirv -c conda-forge llvm-spirv-", release)
}

// condaPrograms returns the directories with the programs of the user's conda environments, which need not be active.
// conda and mamba list those in one file.
func condaPrograms() (directories []string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	list, _ := os.ReadFile(filepath.Join(home, ".conda", "environments.txt"))
	for prefix := range strings.Lines(string(list)) {
		directories = append(directories, filepath.Join(strings.TrimSpace(prefix), "bin"))
	}
	return directories
}
