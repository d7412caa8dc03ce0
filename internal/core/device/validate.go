package device

import (
	"fmt"
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// needs maps an extension, a feature or a level of shared virtual memory to another that it requires.
var needs = map[string]string{
	"cl_khr_3d_image_writes":       Images,
	"__opencl_c_read_write_images": Images,
	DepthImages:                    Images,
	ImagesInBuffers:                Images,
	subGroupsExtension:             SubGroups,
	FineGrainSVM:                   CoarseGrainSVM,
	SystemSVM:                      CoarseGrainSVM,
	SVMAtomics:                     CoarseGrainSVM,
}

// subGroupsExtension is how OpenCL 2 offers sub-groups. It is the one extension that the default device lacks.
const subGroupsExtension = "cl_khr_subgroups"

// MostCapable returns the device with the latest version and everything that clinic's compiler implements.
func MostCapable() Device { return Default().With(subGroupsExtension) }

// processorName matches the names that are safe to use as a compiler's argument and in the name of a file.
var processorName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (d *Device) validate() error {
	if wrong := checkTags("", reflect.ValueOf(*d)); wrong != nil {
		return wrong
	}
	switch {
	case d.Name == "":
		return errorAt("name", "name is empty")
	case d.MaxAllocation > d.GlobalMemory:
		return &valueError{[]string{"max_allocation", "global_memory"},
			fmt.Sprintf("max_allocation is %d, more than global_memory, which is %d", d.MaxAllocation, d.GlobalMemory)}
	case d.Compiler.Target != "" && !processorName.MatchString(d.Compiler.Processor):
		return &valueError{[]string{"compiler.processor", "compiler.target"},
			"compiler.processor must be LLVM's name for one, such as gfx1100 or sm_90"}
	case slices.ContainsFunc(d.VendorOptions, func(start string) bool { return len(start) < 2 || start[0] != '-' }):
		return errorAt("vendor_options",
			"each of vendor_options must be the beginning of an option, such as \"-cl-nv-\"")
	}
	return d.checkAbilities()
}

// checkAbilities checks that clinic implements each of the device's extensions, features and levels of shared virtual
// memory, that none is listed twice, and that each has what it requires.
func (d *Device) checkAbilities() error {
	utmost := MostCapable()
	for _, list := range []struct {
		key          string
		names, known []string
	}{
		{"extensions", d.Extensions, utmost.Extensions},
		{"features", d.Features, utmost.Features},
		{"svm", d.SVM, utmost.SVM},
	} {
		for i, name := range list.names {
			keys := []string{list.key + " " + name, "features", "svm"}
			switch needed, found := needs[name]; {
			case !slices.Contains(list.known, name):
				known := strings.Join(list.known, ", ")
				return &valueError{keys, fmt.Sprintf("%s cannot have %q: clinic implements %s", list.key, name, known)}
			case slices.Contains(list.names[:i], name):
				return &valueError{keys, fmt.Sprintf("%s has %q twice", list.key, name)}
			case found && !d.Has(needed):
				return &valueError{keys, fmt.Sprintf("%q in %s needs %q", name, list.key, needed)}
			}
		}
	}
	return nil
}

// checkTags checks each field of a struct against its range or oneof tag. Table is the prefix of the fields' keys.
func checkTags(table string, value reflect.Value) *valueError {
	for field, value := range value.Fields() {
		if key := field.Tag.Get("toml"); key != "-" {
			if wrong := checkValue(table+key, value, field.Tag); wrong != nil {
				return wrong
			}
		}
	}
	return nil
}

func checkValue(key string, value reflect.Value, tag reflect.StructTag) *valueError {
	switch value.Kind() {
	case reflect.Struct:
		return checkTags(key+".", value)
	case reflect.Array, reflect.Slice:
		for _, element := range value.Seq2() {
			if wrong := checkValue(key, element, tag); wrong != nil {
				return wrong
			}
		}
	case reflect.String:
		return checkText(key, value.String(), tag.Get("oneof"))
	default:
		if bounds, found := tag.Lookup("range"); found {
			return checkNumber(key, value.Convert(reflect.TypeFor[float64]()).Float(), strings.Split(bounds, ","))
		}
	}
	return nil
}

func checkText(key, text, oneOf string) *valueError {
	if words := strings.Split(oneOf, ","); oneOf != "" && !slices.Contains(words, text) {
		keys := []string{key + " " + text, key}
		return &valueError{keys, fmt.Sprintf("%s cannot be %q: it takes one of %q", key, text, words)}
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errorAt(key, "%s has a control character", key)
	}
	return nil
}

// checkNumber checks a number against the parts of a range tag: the least value, the greatest, and perhaps "pow2".
func checkNumber(key string, number float64, bounds []string) *valueError {
	least, greatest := parseBound(bounds[0]), parseBound(bounds[1])
	fits := least <= number && number <= greatest
	wanted := "from"
	if len(bounds) > 2 {
		fits = fits && bits.OnesCount64(uint64(number)) <= 1
		wanted = "a power of two from"
	}
	if fits {
		return nil
	}
	spell := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	return errorAt(key, "%s is %s, but must be %s %s to %s", key, spell(number), wanted, spell(least), spell(greatest))
}

func parseBound(text string) float64 {
	if whole, err := strconv.ParseUint(text, 0, 64); err == nil {
		return float64(whole)
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(err) // it comes from a tag
	}
	return number
}
