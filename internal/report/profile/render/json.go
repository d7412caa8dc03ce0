package render

import (
	"encoding/json"
	"io"

	"clinic/internal/report/profile/data"
)

// JSON writes the whole profile.
func JSON(out io.Writer, p *data.Profile) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(p)
}
