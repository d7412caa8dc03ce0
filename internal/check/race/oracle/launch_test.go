package oracle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
)

// A setup is what the kernels of one source run with.
type setup struct {
	wavefrontSize int
	threads       int
	checks        options.Checks
	lockstep      bool
}

func (s setup) String() string {
	return fmt.Sprintf("wavefronts of %d, --threads %d --checks %s --assume-lockstep=%t",
		s.wavefrontSize, s.threads, s.checks, s.lockstep)
}

func (s setup) settings(chosen options.Engine) kernel.Settings {
	return kernel.Settings{
		Checks: s.checks, Engine: chosen, Threads: s.threads, WavefrontSize: s.wavefrontSize, AssumeLockstep: s.lockstep,
		Passes: pipeline.Driver{Verify: true},
	}
}

func compile(source string) ([]byte, error) {
	gpu := device.Default()
	output, err := openclc.Compile(openclc.Input{Source: source, Options: "-cl-std=CL3.0"}.For(&gpu))
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output.Log)
	}
	return output.Bitcode, nil
}

// launch runs a kernel on fresh buffers.
func launch(k *kernel.Kernel, p *program, roles []int) (record, []finding.Finding, error) {
	log := bufferOf(slices.Repeat([]int{notLogged}, max(p.logRows, 1)*p.items()))
	args := []kernel.Arg{bufferOf(roles), log}
	for i, o := range p.objects() {
		if o.memory != local {
			args = append(args, argumentFor(p, o, i))
		}
	}
	shape := engine.Grid{
		Dimensions: 1, Global: [3]uint64{uint64(p.items()), 1, 1}, Local: [3]uint64{uint64(p.groupSize), 1, 1},
	}
	stop := &engine.Stop{}
	defer time.AfterFunc(time.Minute, stop.Request).Stop()
	result, err := k.Run(&kernel.Launch{Grid: shape, Args: args, Stop: stop})
	if len(result.Notes) > 0 {
		err = errors.Join(err, fmt.Errorf("the launch did not run as asked: %q", result.Notes))
	}
	r := record{roles: roles}
	for word := range slices.Chunk(log.Buffer.Allocation.Bytes(), intSize) {
		r.log = append(r.log, int(int32(binary.NativeEndian.Uint32(word))))
	}
	for _, arg := range args {
		arg.Buffer.Allocation.Free()
	}
	return r, result.Findings, err
}

const intSize = 4

// argumentFor returns the memory of a kernel's nth object. Unless that is atomic, its elements differ from all other
// values, so that a copy never writes the same value as another access.
func argumentFor(p *program, o *object, n int) kernel.Arg {
	contents := make([]int, o.size)
	if !p.isAtomic(o) {
		for i := range contents {
			contents[i] = -1000*(n+1) - i
		}
	}
	arg := bufferOf(contents)
	if o.memory == images {
		arg.Value = image.Description{
			Format: image.Format{Order: image.R, Type: image.Signed32},
			Size:   [3]uint64{uint64(o.size), 1, 1},
			Pitch:  [2]uint64{arg.Buffer.Size, arg.Buffer.Size},
		}.Encode()
	}
	return arg
}

func bufferOf(contents []int) kernel.Arg {
	var bytes []byte
	for _, value := range contents {
		bytes = binary.NativeEndian.AppendUint32(bytes, uint32(value))
	}
	return kernel.Arg{Buffer: &memory.View{Allocation: memory.Adopt(slices.Clip(bytes)), Size: uint64(len(bytes))}}
}
