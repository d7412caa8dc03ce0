package target

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"clinic/internal/tool/debug/api"
)

// ParseItem reads a work-item's global ID: "5", "5 2" or "(5, 2)". Missing coordinates are 0.
func ParseItem(text string) (api.ID, error) {
	var id api.ID
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,()", r) })
	valid := len(words) > 0 && len(words) <= len(id)
	for i := 0; valid && i < len(words); i++ {
		var err error
		id[i], err = strconv.ParseUint(words[i], 10, 64)
		valid = err == nil
	}
	if !valid {
		return id, fmt.Errorf("'%s' is no work-item: give its global ID as X, X Y or X Y Z", strings.TrimSpace(text))
	}
	return id, nil
}

var (
	conditionClause = regexp.MustCompile(`(?:^|\s)if\b`)
	// filterClause matches the keyword of a clause. A function may be called launch, so that needs its test after it.
	filterClause = regexp.MustCompile(`(?:^|\s)(?:(workitem|wi|thread|hits|once)\b|(launch)\s*[\d=<>%])`)
)

// ParseFilter splits "SUBJECT [workitem X Y Z] [launch TEST] [once] [hits TEST] [if CONDITION]".
func ParseFilter(text string) (subject string, filter api.Filter, err error) {
	if at := conditionClause.FindStringIndex(text); at != nil {
		filter.Condition = strings.TrimSpace(text[at[1]:])
		text = text[:at[0]]
		if filter.Condition == "" {
			return "", filter, errors.New("'if' needs a condition after it")
		}
	}
	// The value of a clause reaches to the end of the text, so the clauses are cut off from the last to the first.
	for _, at := range slices.Backward(filterClause.FindAllStringSubmatchIndex(text, -1)) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		before, keyword, value := text[:start], text[start:end], text[end:]
		standsAlone := value == "" || unicode.IsSpace(rune(value[0]))
		if !standsAlone || strings.Count(before, "[") > strings.Count(before, "]") {
			continue // the word is the name of a variable or a file, or a part of one
		}
		if err := addClause(&filter, keyword, strings.TrimSpace(value)); err != nil {
			return "", filter, err
		}
		text = before
	}
	return strings.TrimSpace(text), filter, nil
}

func addClause(filter *api.Filter, keyword, value string) error {
	switch keyword {
	case "hits":
		filter.Hits = value
		if value == "" {
			return errors.New("'hits' needs a test after it, such as == 5")
		}
	case "launch":
		filter.Launches = value
	case "once":
		filter.Once = true
		if value != "" {
			return fmt.Errorf("'%s' cannot follow 'once'", value)
		}
	default:
		item, err := ParseItem(value)
		filter.Item = &item
		return err
	}
	return nil
}
