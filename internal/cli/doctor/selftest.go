package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"clinic/internal/core/options"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/install"
)

const selfTestLimit = 2 * time.Minute

// kernel has 'clinic run' run a host program that builds and runs a small kernel, once on each engine.
func kernel(library string) result {
	// A kernel from the user's cache would hide that Clang does not work.
	emptyCache, err := os.MkdirTemp("", "clinic-doctor-")
	if err != nil {
		detail := fmt.Sprintf("a run needs a temporary directory: %v", err)
		return result{missing, "kernel", detail, "export TMPDIR=/tmp"}
	}
	defer os.RemoveAll(emptyCache)
	if err := selfTest(library, emptyCache, "interp"); err != nil {
		return result{missing, "kernel", fmt.Sprintf("a small kernel cannot be built and run: %v", err), ""}
	}
	if err := selfTest(library, emptyCache, "jit"); err != nil {
		return result{remark, "kernel", fmt.Sprintf("a small kernel runs, but not as machine code: %v", err), ""}
	}
	return found("kernel", "a small kernel was built and run, with the right result on both engines")
}

// selfTest runs the host program on an engine. An error includes the output of the run.
func selfTest(library, cache, engine string) error {
	clinic, err := os.Executable()
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(context.Background(), selfTestLimit)
	defer cancel()
	host := filepath.Join(filepath.Dir(library), install.SelfTest)
	command := exec.CommandContext(limited, clinic, "run", "--engine", engine, "--", host)
	helper.CancelGently(command)
	// The user's options could overwrite a report, or send the kernel to another driver.
	command.Env = append(os.Environ(), options.Variable+"=", "XDG_CACHE_HOME="+cache)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}
