package capture

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
)

const sample = "testdata/format1.capture"

func environment() *job.Environment {
	env := &job.Environment{Options: options.Default(), Device: device.Default()}
	env.Options.Engine = options.Interp
	return env
}

func members(tb testing.TB) map[string][]byte {
	tb.Helper()
	archive, err := zip.OpenReader(sample)
	if err != nil {
		tb.Fatal(err)
	}
	defer archive.Close()
	all := map[string][]byte{}
	for _, file := range archive.File {
		if all[file.Name], err = fs.ReadFile(archive, file.Name); err != nil {
			tb.Fatal(err)
		}
	}
	return all
}

func pack(tb testing.TB, members map[string][]byte, method uint16) []byte {
	tb.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, contents := range members {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = w.Write(contents)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}

func TestStoredSampleReplays(t *testing.T) {
	file, err := Load(sample, environment())
	if err != nil {
		t.Fatal(err)
	}
	result, err := job.Plain(&file.Job)
	if err != nil || string(result.Output) != "sum 6, count 12\n" {
		t.Errorf("it printed %q, with error %v", result.Output, err)
	}
	if f := result.Findings; len(f) != 1 || f[0].Kind != finding.OutOfBounds || f[0].Place().Line != 8 {
		t.Errorf("the findings are %+v", f)
	}
}

func TestCapturedWavefrontSizeStaysWithItsKernel(t *testing.T) {
	for _, chosen := range []string{"", "hd7770"} {
		env := environment()
		env.Options.Device = chosen
		env.Device.WavefrontSize = 64
		file, err := Load(sample, env)
		if err != nil {
			t.Fatal(err)
		}
		want := 32 // the sample's
		if chosen != "" {
			want = 64
		}
		if got := file.Kernel.Settings().WavefrontSize; got != want {
			t.Errorf("with --device %q, the kernel has wavefronts of %d, and should have %d", chosen, got, want)
		}
		if env.Device.WavefrontSize != 64 {
			t.Errorf("loading changed the device's wavefront size to %d", env.Device.WavefrontSize)
		}
	}
}

func TestDamageIsRefusedWithItsCause(t *testing.T) {
	whole := pack(t, members(t), zip.Store)
	with := func(name string, contents []byte, method uint16) []byte {
		changed := members(t)
		if changed[name] = contents; contents == nil {
			delete(changed, name)
		}
		return pack(t, changed, method)
	}
	edited := func(old, replacement string) []byte {
		manifest := strings.Join(strings.Fields(string(members(t)[manifestName])), "")
		if !strings.Contains(manifest, old) {
			t.Fatalf("the sample has no %s", old)
		}
		return with(manifestName, []byte(strings.Replace(manifest, old, replacement, 1)), zip.Store)
	}
	for cause, damaged := range map[string][]byte{
		"cut short": whole[:len(whole)/2],
		"source.cl is damaged: the checksum is wrong": bytes.Replace(whole, []byte("typedef"), []byte("typodef"), 1),
		"no member memory":                            with(memoryName, nil, zip.Store),
		"must not be compressed":                      with(memoryName, make([]byte, 16<<20), zip.Deflate),
		"code does not load":                          with(codeName, []byte("BC\xc0\xde"), zip.Store),
		"launch.json is damaged":                      edited(`"launch":2`, `"launch":"two"`),
		"it has format 2":                             edited(`"format":1`, `"format":2,"launch":"two"`),
		"no kernel '../../sample'":                    edited(`"sample"`, `"../../sample"`),
		"not those of the memory":                     edited(`"size":256,"initialised"`, `"size":1099511627776,"initialised"`),
		"no block 0 with 128 bytes at offset 129":     edited(`"offset":128`, `"offset":129`),
		"no launch can have":                          edited(`"local_size":[1]`, `"local_size":[0]`),
		"bytes of local memory":                       edited(`"local_size":4`, `"local_size":1099511627776`),
		"refers to call 99":                           edited(`"set":1`, `"set":99`),
		"'at': it has 1 bytes, not 4":                 edited(`"IAAAAA=="`, `"IA=="`),
		"more pixels than its memory holds":           edited(`"block":2,"size":16`, `"block":2,"size":15`),
		"other variables":                             edited(`"counter"`, `"other"`),
	} {
		path := filepath.Join(t.TempDir(), "damaged.capture")
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path, environment()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, and should say %q", err, cause)
		}
	}
}

// FuzzRead changes a whole file, and also a manifest behind a right checksum.
func FuzzRead(f *testing.F) {
	parts := members(f)
	f.Add(pack(f, parts, zip.Store), false)
	f.Add(parts[manifestName], true)
	loaded, err := Load(sample, environment())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte, isManifest bool) {
		if isManifest {
			parts[manifestName] = data
			data = pack(t, parts, zip.Store)
		}
		r, err := read(bytes.NewReader(data), int64(len(data)))
		if err != nil || r.suits(new(job.Program), loaded.Kernel, new(device.Default())) != nil {
			return
		}
		if r.Grid.GroupCount()*r.Grid.GroupSize() > 16 {
			return
		}
		replay, restoreErr := r.Restore()
		if restoreErr == nil {
			defer replay.Free()
			_, err = loaded.Kernel.Run(&replay.Launch)
		}
		if err := cmp.Or(restoreErr, err); err != nil {
			t.Errorf("a capture was accepted, and then: %v", err)
		}
	})
}
