package analyze

import (
	"bytes"
	"os"

	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// A lister is the tool that analyses a running program. It lists each kernel at its first launch, and again if the
// kernel is built from another source or with other options.
type lister struct {
	env      *job.Environment
	file     *os.File
	seen     map[*kernel.Kernel]bool
	listed   map[listedKernel]bool
	programs map[*job.Program]*analysis
}

type listedKernel struct{ name, source, options string }

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	if env.Options.Analyze.Listing == "" {
		return nil, nil
	}
	file, err := os.OpenFile(env.Options.Analyze.Listing, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return &lister{
		env: env, file: file,
		seen: map[*kernel.Kernel]bool{}, listed: map[listedKernel]bool{}, programs: map[*job.Program]*analysis{},
	}, nil
}

// Run implements job.Tool. The kernel runs as usual, since the host may choose its next kernels by the results.
func (l *lister) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	if !l.seen[j.Kernel] && l.env.Options.ChecksKernel(j.Kernel.Name) {
		if err := l.list(j); err != nil {
			l.env.Reporter.Refuse(err)
		}
	}
	l.seen[j.Kernel] = true
	return next(j)
}

func (l *lister) list(j *job.Job) (err error) {
	key := listedKernel{j.Kernel.Name, j.Program.Source, j.Program.Options}
	if l.listed[key] {
		return nil
	}
	l.listed[key] = true
	if l.programs[j.Program] == nil {
		if l.programs[j.Program], err = analysisOf("", j, l.env); err != nil {
			return err
		}
	}
	a := l.programs[j.Program]
	a.title = "'" + j.Kernel.Name + "'"
	a.launched = j
	var text bytes.Buffer
	if err := a.show(&text, []*kernel.Kernel{j.Kernel}); err != nil {
		return err
	}
	_, err = l.file.Write(append(text.Bytes(), '\n')) // in one piece, as other processes write there too
	return err
}

// Close implements job.Tool.
func (l *lister) Close() { _ = l.file.Close() } // each write has been checked
