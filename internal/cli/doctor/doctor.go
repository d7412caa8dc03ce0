// Package doctor is 'clinic doctor'. It examines each part of an installation, says what is missing and how to get it,
// and in the end builds and runs a small kernel.
package doctor

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/core/cache"
	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
	"clinic/internal/sys/directory"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/install"
)

// A result is the state of one part.
type result struct {
	state        state
	part, detail string
	mend         string // a command that would put it right, or nothing
}

type state string

const (
	present state = "ok"
	missing state = "MISSING" // clinic cannot work
	remark  state = "note"
)

// Examine describes each part, and reports whether clinic has all that it needs.
func Examine(w io.Writer) bool {
	healthy := true
	var out strings.Builder
	for _, r := range results() {
		fmt.Fprintf(&out, "%-8s %-12s %s\n", r.state, r.part, indented(r.detail))
		if r.mend != "" {
			fmt.Fprintf(&out, "%22s$ %s\n", "", r.mend)
		}
		healthy = healthy && r.state != missing
	}
	if healthy {
		out.WriteString("\nclinic is ready: clinic run -- ./your_program\n")
	}
	_, err := io.WriteString(w, out.String())
	return healthy && err == nil
}

// indented keeps the further lines of a detail in its column.
func indented(detail string) string {
	return strings.ReplaceAll(strings.TrimSpace(detail), "\n", fmt.Sprintf("\n%22s", ""))
}

func results() []result {
	library, err := install.Find(install.Library)
	if err != nil {
		return []result{{missing, "library", err.Error(), "make"}}
	}
	version, err := llvmVersion(library)
	if err != nil {
		return []result{{missing, "library", fmt.Sprintf("%s is damaged: %v", library, err), "make"}}
	}
	return []result{
		found("library", library),
		heap(library), programs(library),
		llvm(library, version), clang(version), codeGenerator(), libclc(), translator(version), loader(),
		settings(), cacheDirectory(), kernel(library), registration(library),
	}
}

var llvmLibrary = regexp.MustCompile(`libLLVM(?:-|\.so\.)(\d+)`)

// llvmVersion reads the version that the library was linked with. This command is
// not linked with LLVM itself, so that it still starts when LLVM is what is missing.
func llvmVersion(library string) (int, error) {
	file, err := elf.Open(library)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	needed, err := file.ImportedLibraries()
	match := llvmLibrary.FindStringSubmatch(strings.Join(needed, " "))
	if match == nil {
		return 0, cmp.Or(err, errors.New("it is not linked with LLVM"))
	}
	return strconv.Atoi(match[1])
}

func found(part, detail string) result { return result{state: present, part: part, detail: detail} }

// installCommand returns the command that installs a package of a release of LLVM.
func installCommand(prefix string, version int) string {
	return fmt.Sprint(aptInstall, prefix, version)
}

// aptInstall gives up if a package conflicts with one that the user has, and does not remove that one.
const aptInstall = "sudo apt-get install --no-remove "

// matchOutput runs a program, and returns what the pattern's group matches in its output.
func matchOutput(pattern, program string, args ...string) string {
	output, _ := exec.Command(program, args...).Output() // a failure matches nothing
	if match := regexp.MustCompile(pattern).FindSubmatch(output); match != nil {
		return string(match[1])
	}
	return ""
}

func heap(library string) result {
	path := filepath.Join(filepath.Dir(library), install.HeapLibrary)
	if _, err := os.Stat(path); err != nil {
		detail := path + " is missing, so a kernel may overrun a block from malloc unnoticed"
		return result{remark, "heap bounds", detail, "make"}
	}
	return found("heap bounds", path)
}

func programs(library string) result {
	for _, name := range []string{install.Worker, install.CodeGenerator, install.Vendor, install.SelfTest} {
		if _, err := exec.LookPath(filepath.Join(filepath.Dir(library), name)); err != nil {
			return result{missing, "programs", err.Error(), "make"}
		}
	}
	return found("programs", filepath.Dir(library))
}

func llvm(library string, version int) result {
	if path := matchOutput(`libLLVM\S* => (/\S+)`, "/usr/bin/ldd", library); path != "" {
		return found("LLVM", path)
	}
	detail := fmt.Sprintf("without LLVM %d the library cannot be loaded", version)
	return result{missing, "LLVM", detail, installCommand("libllvm", version)}
}

func clang(version int) result {
	path, _, err := helper.Clang(version)
	if err != nil {
		detail := fmt.Sprint("it compiles the kernels, and ", err)
		return result{missing, "Clang", detail, installCommand("clang-", version)}
	}
	answer, err := helper.Ask(path, "--version")
	if err != nil {
		return result{missing, "Clang", err.Error(), ""}
	}
	release, _, _ := strings.Cut(answer, "\n")
	return found("Clang", fmt.Sprintf("%s, at %s", release, path))
}

// codeGenerator starts the program that makes the machine code of large kernels, which the small kernel does not need.
func codeGenerator() result {
	const part = "codegen"
	path, err := install.Find(install.CodeGenerator)
	if err != nil {
		return result{missing, part, err.Error(), "make"}
	}
	if _, err := helper.Ask(path, "--version"); err != nil {
		return result{missing, part, err.Error(), ""}
	}
	return found(part, path)
}

func libclc() result {
	if _, err := os.Stat(helper.LibclcPath); err != nil {
		return result{missing, "libclc", "it has the built-in functions, and belongs in lib/libclc", "make"}
	}
	return found("libclc", helper.LibclcPath)
}

func translator(version int) result {
	path, release, err := helper.Translator(version)
	if err != nil {
		return result{remark, "SPIR-V", err.Error(), helper.TranslatorCommand(version)}
	}
	if _, err := helper.Ask(path, "--version"); err != nil {
		return result{remark, "SPIR-V", err.Error(), ""}
	}
	if release < version {
		return result{remark, "SPIR-V", path + " reads no SYCL, and fails on many other modules", helper.TranslatorCommand(version)}
	}
	return found("SPIR-V", path)
}

func loader() result {
	if path := matchOutput(`libOpenCL\.so\.1 .*=> (\S+)`, "/sbin/ldconfig", "-p"); path != "" {
		return found("ICD loader", path)
	}
	const detail = "programs reach clinic through libOpenCL.so.1"
	return result{missing, "ICD loader", detail, aptInstall + "ocl-icd-libopencl1"}
}

func settings() result {
	if _, err := options.FromEnvironment(); err != nil {
		return result{missing, "options", err.Error(), "unset " + options.Variable}
	}
	return found("options", cmp.Or(os.Getenv(options.Variable), "the defaults"))
}

func cacheDirectory() result {
	dir, err := cache.Dir()
	if err == nil {
		err = directory.CheckWritable(dir)
	}
	if err != nil {
		detail := fmt.Sprintf("kernels are compiled anew in each run: %v", err)
		return result{remark, "cache", detail, "export XDG_CACHE_HOME=$(mktemp -d)"}
	}
	return found("cache", dir)
}

func registration(library string) result {
	files, _ := filepath.Glob(filepath.Join(foreign.SystemVendors, "*.icd")) // the pattern is well formed
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil && strings.TrimSpace(string(content)) == library {
			return found("registered", file)
		}
	}
	return result{
		remark, "registered", "no, which 'clinic run' does not need; to offer the platform to every program:",
		fmt.Sprintf("sudo mkdir -p %s && echo '%s' | sudo tee %[1]s/clinic.icd", foreign.SystemVendors, library),
	}
}
