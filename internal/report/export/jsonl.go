// Package export writes findings in the forms that other programs read.
package export

import (
	"encoding/json"
	"io"

	"clinic/internal/core/finding"
)

// JSONLines writes one line for each finding.
func JSONLines(w io.Writer, findings []finding.Finding) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for i := range findings {
		if err := encoder.Encode(findings[i].Clone()); err != nil {
			return err
		}
	}
	return nil
}
