package foreign_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/dev/testbuild"
	"clinic/internal/opencl/foreign"
)

const source = `
__kernel void add(__global int *out, int n, __local int *scratch, __global int *none) {
	scratch[0] = n;
	out[get_global_id(0)] += scratch[0] + (none != 0);
	if (n == 7) printf("seven\n");
}
__kernel void shift(__write_only image2d_t out, __read_only image2d_t in, sampler_t sampler) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)));
}
__kernel void crash(__global volatile int *none) { none[1] = 1; }
__kernel void hang(__global volatile int *none) { for (volatile int i = 1; i;) {} }
`

func TestMain(m *testing.M) {
	if helper := os.Getenv("HANG_WITH_HELPER"); helper != "" {
		hangForEver(helper)
	}
	testbuild.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func line(offset, size uint64) engine.Grid {
	return engine.Grid{Dimensions: 1, Offset: [3]uint64{offset}, Global: [3]uint64{size, 1, 1}, Local: [3]uint64{1, 1, 1}}
}

func open(t *testing.T) *foreign.Driver {
	t.Helper()
	d := must(foreign.Open(foreign.Config{Name: testbuild.RealDriver, Helper: testbuild.VendorHelper(t)}))
	t.Cleanup(d.Close)
	return d
}

func kernel(d *foreign.Driver, name string) *foreign.Kernel {
	return must(must(d.Build(source, "")).Kernel(name))
}

func TestBuffers(t *testing.T) {
	d := open(t)
	data := make([]byte, 20<<20) // more than one window
	data[len(data)-1] = 9
	whole := must(d.NewBuffer(uint64(len(data)), foreign.ReadWrite))
	check(t, whole.Write(0, data))
	part := must(whole.Sub(d.Facts.Alignment, 16, foreign.ReadWrite))
	args := func(n byte) []foreign.Arg {
		return []foreign.Arg{{Object: &part.Object}, {Value: []byte{n, 0, 0, 0}}, {Local: 4}, {}}
	}
	add := kernel(d, "add")
	check(t, add.Start(line(1, 2), args(1), foreign.Patience{}))
	if printed := must(add.Run(line(2, 1), args(7), foreign.Patience{})); string(printed) != "seven\n" {
		t.Errorf("it printed %q", printed)
	}
	got := make([]byte, len(data))
	check(t, whole.Read(0, got))
	data[d.Facts.Alignment+4], data[d.Facts.Alignment+8] = 1, 8
	if !bytes.Equal(got, data) {
		t.Errorf("the sub-buffer holds %v", got[d.Facts.Alignment:][:16])
	}
	part.Release()
	if err := part.Read(0, got[:4]); !errors.Is(err, foreign.ErrLost) {
		t.Errorf("reading a released buffer: %v", err)
	}
}

func TestImages(t *testing.T) {
	d := open(t)
	layout := image.Description{Format: image.Format{Order: image.RGBA, Type: image.Unsigned8}, Size: [3]uint64{2, 2, 1}, Pitch: [2]uint64{12, 24}}
	pixels := func(words ...uint32) []byte { return must(binary.Append(nil, binary.LittleEndian, words)) }
	in := must(d.NewImage(image.Image2D, layout, pixels(1, 2, 0, 3, 4, 0), foreign.ReadOnly))
	got := pixels(0, 0, 9, 0, 0, 9)
	out := must(d.NewImage(image.Image2D, layout, got, foreign.WriteOnly))
	sampler := must(d.NewSampler(image.AddressClampToEdge | image.FilterNearest))
	grid := engine.Grid{Dimensions: 2, Global: layout.Size}
	must(kernel(d, "shift").Run(grid, []foreign.Arg{{Object: &out.Object}, {Object: &in.Object}, {Object: sampler}}, foreign.Patience{}))
	check(t, out.Read(got))
	if want := pixels(2, 2, 9, 4, 4, 9); !bytes.Equal(got, want) {
		t.Errorf("the pixels are %v, want %v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	d := open(t)
	_, err := d.Build("__kernel void k() { nonsense; }", "")
	if r, ok := errors.AsType[*foreign.Refusal](err); !ok || r.Status != -11 || !strings.Contains(r.Log, "nonsense") {
		t.Errorf("building nonsense: %v", err)
	}
	check(t, kernel(d, "add").Start(line(0, 1), nil, foreign.Patience{}))
	if r, ok := errors.AsType[*foreign.Refusal](d.Finish(foreign.Patience{})); !ok || r.Status != -52 {
		t.Errorf("a launch without arguments: %v", r)
	}
	check(t, d.Finish(foreign.Patience{}))
}

func TestFailures(t *testing.T) {
	d, stop := open(t), &engine.Stop{}
	stop.Request()
	for _, c := range []struct {
		kernel   string
		patience foreign.Patience
		ignore   bool
		cause    foreign.Cause
		message  string
	}{
		{"crash", foreign.Patience{}, false, foreign.Crashed, "the driver crashed while running the kernel (signal: segmentation fault"},
		{"hang", foreign.Patience{Limit: 100 * time.Millisecond}, false, foreign.Hung, "the driver was still running the kernel after"},
		{"hang", foreign.Patience{Stop: stop}, false, foreign.Stopped, "the driver was still running the kernel after"},
		{"crash", foreign.Patience{}, true, foreign.Crashed, "the driver crashed while running the kernel"},
	} {
		if c.ignore {
			signal.Ignore(syscall.SIGCHLD)
			defer signal.Notify(make(chan os.Signal, 1), syscall.SIGCHLD) // Reset would leave it ignored
		}
		k := kernel(d, c.kernel)
		_, err := k.Run(line(0, 1), []foreign.Arg{{}}, c.patience)
		if f, ok := errors.AsType[*foreign.Failure](err); !ok || f.Cause != c.cause || !strings.HasPrefix(f.Error(), c.message) {
			t.Errorf("%+v: %v", c, err)
		}
		if _, err := k.Run(line(0, 1), nil, c.patience); !errors.Is(err, foreign.ErrLost) || !k.Lost() {
			t.Errorf("%+v, again: %v", c, err)
		}
	}
}

func TestNames(t *testing.T) {
	config, directory := foreign.Config{Name: testbuild.RealDriver, Helper: testbuild.VendorHelper(t)}, t.TempDir()
	library := open(t).Library
	saved, empty := filepath.Join(directory, "saved.icd"), filepath.Join(directory, "empty.icd")
	check(t, os.WriteFile(saved, []byte("\ufeff"+library+"\r\n"), 0o600))
	check(t, os.WriteFile(empty, nil, 0o600))
	t.Setenv("OCL_ICD_VENDORS", t.TempDir()) // as under the launcher
	for name, want := range map[string]string{
		library: "", saved: "", "portable COMPUTING": "",
		empty:        "names no library",
		directory:    "is a directory",
		"./gone.so":  "No such file",
		"libc.so.6":  "is not an OpenCL driver",
		"Nonesuch 9": "Installed are:",
	} {
		config.Name = name
		d, err := foreign.Open(config)
		if err == nil {
			d.Close()
		}
		if want == "" && (err != nil || d.Library != library) || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
	}
}

// hangForEver is a host whose driver is stuck. It prints the helper's process number.
func hangForEver(helper string) {
	d := must(foreign.Open(foreign.Config{Name: testbuild.RealDriver, Helper: helper}))
	k := kernel(d, "hang")
	for _, path := range must(filepath.Glob("/proc/[0-9]*/status")) {
		if status, _ := os.ReadFile(path); bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())) {
			fmt.Println(filepath.Base(filepath.Dir(path)))
		}
	}
	must(k.Run(line(0, 1), []foreign.Arg{{}}, foreign.Patience{}))
}

func TestHelperDiesWithHost(t *testing.T) {
	host := exec.Command(os.Args[0])
	helper := testbuild.VendorHelper(t)
	host.Env = append(os.Environ(), "HANG_WITH_HELPER="+helper)
	output := bufio.NewReader(must(host.StdoutPipe()))
	check(t, host.Start())
	process := strings.TrimSpace(must(output.ReadString('\n')))
	check(t, host.Process.Kill())
	_ = host.Wait() // it was killed
	for range 1000 {
		if _, err := os.Readlink("/proc/" + process + "/exe"); err != nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Error("the helper lives on")
}
