package device

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustLoad(t *testing.T, name string) Device {
	t.Helper()
	d, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func written(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my device.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var sameButForChoice = cmpopts.IgnoreFields(Device{}, "Chosen", "Hardware.Validated")

func TestACopyOfAPresetIsThePreset(t *testing.T) {
	for _, name := range Presets() {
		text, err := Text(name)
		if err != nil {
			t.Fatal(err)
		}
		clean := string(text)
		for form, saved := range map[string]string{
			"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "mark": "\ufeff" + clean,
			"Latin-1": "# caf\xe9\n" + clean, "unended": strings.TrimSpace(clean),
		} {
			if diff := cmp.Diff(mustLoad(t, name), mustLoad(t, written(t, saved)), sameButForChoice); diff != "" {
				t.Errorf("%s, %s: %s", name, form, diff)
			}
		}
	}
}

func TestOnlyAChoiceIsChosen(t *testing.T) {
	if d := mustLoad(t, ""); d.Chosen != "" || !cmp.Equal(d, mustLoad(t, "default"), sameButForChoice) {
		t.Errorf("without a name, the device is %+v", d)
	}
	if d := mustLoad(t, "HD7770"); d.Chosen == "" || d.MaxGroupSize != 256 {
		t.Errorf("HD7770 is %+v", d)
	}
}

func TestAFileChangesOnlyWhatItNames(t *testing.T) {
	want := mustLoad(t, "h100")
	want.LocalMemory, want.Hardware.Banks, want.Extensions, want.Features = 100, 16, []string{ByteStores}, []string{"__opencl_c_int64", Images}
	got := mustLoad(t, written(t, "format = 1\nbase = 'h100'\nlocal_memory = 100\nextensions = ['"+ByteStores+"']\n[hardware]\nbanks = 16"))
	if diff := cmp.Diff(want, got, sameButForChoice); diff != "" {
		t.Error(diff)
	}
	if got.Hardware.Validated {
		t.Error("the times of a user's device count as validated")
	}
	if original := mustLoad(t, "h100"); !slices.Contains(original.Features, "__opencl_c_fp64") {
		t.Errorf("cl_khr_fp64 does not bring its feature: %v", original.Features)
	}
}

func TestStoredFileOpens(t *testing.T) {
	d := mustLoad(t, "testdata/format1.toml")
	if d.Name != "Stored GPU" || d.MaxGroupSizeWithLocalMemory != 128 || d.Compiler.Processor != "verde" || d.Hardware.UnitWavefronts != 40 {
		t.Errorf("got %+v", d)
	}
}

var badFiles = map[string]string{
	"":                                   ":1: a device file must say 'format = 1'",
	"# new\nformat = 2\nnovelty = 1":     ":2: format is 2, but this release of clinic reads format 1",
	"format = 1\nbase = 'voodoo'":        ":2: base must be one of arc-a770, default",
	"format = 1\n\nlocal_memry = 1":      `:3: there is no key "local_memry"`,
	"format = 1\n[hardware]\nbank = 1":   `:3: there is no key "hardware.bank"`,
	"format = 1\n[software]\nbanks = 1":  `:2: there is no key "software"`,
	"format = 1\nname = unquoted":        ":2: ",
	"format = 1\nname = 'a'\nname = 'b'": ":3: ",
	"format = 1\nname = ''":              ":2: name is empty",
	"format = 1\nname = \"\\u001b[0m\"":  ":2: name has a control character",

	"format = 1\nlocal_memory = '32K'":                 ":2: this key takes no string",
	"format = 1\nopencl = 1.2":                         ":2: this key takes no float",
	"format = 1\nlocal_memory = -1":                    ":2: ",
	"format = 1\ncompute_units = 99999999999":          ":2: ",
	"format = 1\nopencl = '4.0'":                       `:2: opencl cannot be "4.0"`,
	"format = 1\n\n\nwavefront_size = 48":              ":4: wavefront_size is 48, but must be a power of two from 8 to 64",
	"format = 1\nMAX_GROUP_SIZE = 0":                   ":2: max_group_size is 0, but must be from 1 to 65536",
	"format = 1\nmax_group_shape = [8, 8]":             ":2: max_group_shape must have 3 numbers",
	"format = 1\nmax_group_shape = [8, 8, 8, 8]":       ":2: max_group_shape must have 3 numbers",
	"format = 1\n[hardware]\nmemory_bandwidth = nan":   ":3: hardware.memory_bandwidth is NaN",
	"format = 1\nhardware = { banks = 3 }":             ":2: hardware.banks is 3",
	"format = 1\nhardware.units = 0":                   ":2: hardware.units is 0",
	"format = 1\nglobal_memory = 2048":                 ":2: max_allocation is 4294967296, more than global_memory",
	"format = 1\nextensions = [\n'cl_khr_fp64',\n'x']": `:4: extensions cannot have "x"`,
	"format = 1\nfeatures = []":                        `:2: "cl_khr_3d_image_writes" in extensions needs "__opencl_c_images"`,
	"format = 1\nsvm = ['fine-grain']":                 `:2: "fine-grain" in svm needs "coarse-grain"`,
	"format = 1\nvendor_options = ['']":                ":2: each of vendor_options",

	"format = 1\n[compiler]\ntarget = 'amdgcn'\nprocessor = '../x'": ":4: compiler.processor must be",
}

func TestBadFileIsRefusedWithItsLine(t *testing.T) {
	for text, want := range badFiles {
		path := written(t, text)
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatIsNoDeviceIsRefused(t *testing.T) {
	for name, want := range map[string]string{
		"voodoo":    `there is no device "voodoo": the presets are arc-a770, `,
		"./absent":  "cannot read the device file ./absent: no such file",
		t.TempDir(): "not a regular file",
		written(t, strings.Repeat("#", maxFileSize+1)): "more than 1048576 bytes",
	} {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range badFiles {
		f.Add([]byte(text))
	}
	whole, _ := Text("hd4850")
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text []byte) {
		d, err := parse("file", text)
		if err != nil {
			return
		}
		if o := d.Hardware.Occupancy(d.WavefrontSize, d.MaxGroupSize, 32, d.LocalMemory); o.Fraction() > 1 {
			t.Errorf("an accepted device has the occupancy %+v", o)
		}
	})
}
