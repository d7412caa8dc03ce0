package foreign

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinic/internal/sys/install"
)

// Resolve checks that a driver works, and returns a name for it that holds in any directory and under any ICD variables.
func Resolve(name string) (string, error) {
	d, err := Open(Config{Name: name})
	if err != nil {
		return "", err
	}
	d.Close()
	return d.Library, nil
}

// libraryOf returns the library that a driver's name stands for. It returns nothing for a name that is neither an
// .icd file nor a library, and so must be a part of a platform's name.
func libraryOf(name string) (string, error) {
	info, err := os.Stat(name)
	isFile := err == nil && !info.IsDir()
	switch {
	case name == "":
		return "", fmt.Errorf("a driver is named by %s", namings)
	case strings.HasSuffix(name, ".icd") && !isFile && !strings.Contains(name, "/"):
		return readICD(filepath.Join(SystemVendors, name))
	case strings.HasSuffix(name, ".icd"):
		return readICD(name)
	case err == nil && !isFile && strings.Contains(name, "/"):
		return "", fmt.Errorf("%s is a directory, and a driver is named by %s", name, namings)
	case strings.Contains(name, "/") || isFile && strings.Contains(name, ".so"):
		return filepath.Abs(name)
	case strings.Contains(name, ".so"):
		return name, nil
	default:
		return "", nil
	}
}

// SystemVendors is where drivers are registered.
const SystemVendors = "/etc/OpenCL/vendors"

const namings = "its library, its .icd file or its platform's name"

func readICD(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // it replaces what it cannot decode
	line, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if len(line) == 0 {
		return "", fmt.Errorf("%s names no library", path)
	}
	return string(bytes.TrimSpace(line)), nil
}

// VendorDirectories lists where the ICD loader would look for drivers. It adds the system's directory,
// because the launcher points the loader away from that.
func VendorDirectories() []string {
	searched := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH"), SystemVendors)
	return []string{searched, SystemVendors}
}

// Installed lists the libraries of the drivers that are registered, apart from clinic's own.
func Installed() (libraries []string) {
	libraries = filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES"))
	for _, directory := range VendorDirectories() {
		files, _ := os.ReadDir(directory) // there need be none
		for _, file := range files {
			library, err := readICD(filepath.Join(directory, file.Name()))
			if err == nil && filepath.Ext(file.Name()) == ".icd" && !slices.Contains(libraries, library) {
				libraries = append(libraries, library)
			}
		}
	}
	return slices.DeleteFunc(libraries, func(library string) bool {
		return filepath.Base(library) == install.Library || isLoader(library)
	})
}

// openPlatform opens the first installed driver whose platform, device or library has config.Name as part of its name.
func openPlatform(config Config) (*Driver, error) {
	var seen []string
	for _, library := range Installed() {
		d, err := openLibrary(config, library)
		if err != nil {
			seen = append(seen, err.Error())
			continue
		}
		description := fmt.Sprintf("%s, with %s (%s)", d.Facts.Platform, d.Facts.Name, filepath.Base(library))
		if strings.Contains(strings.ToLower(description), strings.ToLower(config.Name)) {
			return d, nil
		}
		d.Close()
		seen = append(seen, description)
	}
	if len(seen) == 0 {
		return nil, fmt.Errorf("no platform is called '%s', as none is installed: "+
			"name a driver's library or its .icd file", config.Name)
	}
	return nil, fmt.Errorf("no platform is called '%s'. Installed are: %s", config.Name, strings.Join(seen, "; "))
}
