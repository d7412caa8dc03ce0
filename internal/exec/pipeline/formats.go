package pipeline

import (
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// ImageFormats has the formats of a launch's images, in a form that can be compared. The zero value has none.
type ImageFormats string

// formatEntrySize is that of one image in ImageFormats: two bytes for the index of its parameter, and the format.
const formatEntrySize = 2 + image.FormatSize

// With adds the format in the encoded description of a parameter's image.
func (f ImageFormats) With(param *ir.Param, description []byte) ImageFormats {
	if len(description) < image.FormatSize {
		return f
	}
	index := []byte{byte(param.Index >> 8), byte(param.Index)}
	return f + ImageFormats(index) + ImageFormats(description[:image.FormatSize])
}

func hasImageFormats(u *unit) bool { return u.recipe.Formats != "" }

func fixImageFormats(u *unit) error {
	byParam := map[int][]byte{}
	for rest := u.recipe.Formats; rest != ""; rest = rest[formatEntrySize:] {
		byParam[int(rest[0])<<8|int(rest[1])] = []byte(rest[2:formatEntrySize])
	}
	u.f = u.f.Clone()
	builtins.FixImageFormats(u.f, byParam)
	return nil
}
