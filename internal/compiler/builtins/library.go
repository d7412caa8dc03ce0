package builtins

import (
	"embed"
	"errors"
	"fmt"

	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/sys/helper"
)

// The overlay replaces functions that libclc lacks or gets wrong.
//
//go:embed overlay/*.cl
var overlay embed.FS

// overlayFamilies names the overlay's file for each function that has overloads there.
var overlayFamilies = map[string]string{"tgamma": "gamma"}

// libraries holds the libraries that have been opened: the overlay's files by their names, and libclc under "".
var libraries = map[string]*bitcode.Library{}

// loadFunction translates an overload from the overlay, or else from libclc.
func loadFunction(name, mangled string) (*ir.Function, error) {
	for _, family := range []string{overlayFamilies[name], ""} {
		library, err := openLibrary(family)
		if err != nil {
			return nil, err
		}
		if body, err := library.Function(mangled); body != nil || err != nil {
			return body, err
		}
	}
	return nil, errors.New("libclc does not define " + mangled)
}

// openLibrary returns a file of the overlay, or libclc if family is empty.
func openLibrary(family string) (library *bitcode.Library, err error) {
	if libraries[family] != nil {
		return libraries[family], nil
	}
	if family == "" {
		library, err = openLibclc()
	} else {
		library, err = compileOverlay(family)
	}
	libraries[family] = library
	return library, err
}

func openLibclc() (*bitcode.Library, error) {
	library, err := bitcode.OpenLibrary(helper.LibclcPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read libclc at %s: %w", helper.LibclcPath, err)
	}
	return library, nil
}

func compileOverlay(family string) (*bitcode.Library, error) {
	source, err := overlay.ReadFile("overlay/" + family + ".cl")
	if err != nil {
		return nil, err
	}
	output, err := openclc.Compile(openclc.Input{Source: string(source), Extensions: []string{"cl_khr_fp64"}})
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output.Log)
	}
	return bitcode.ParseLibrary(output.Bitcode)
}
