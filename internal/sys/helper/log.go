package helper

import "fmt"

const maxLog = 4 << 20

// A boundedLog keeps the start of a program's messages, and the end, which says why it failed.
type boundedLog struct {
	start, end []byte
	cut        bool // something between the two was dropped
}

func (l *boundedLog) Write(text []byte) (int, error) {
	kept := min(len(text), maxLog/2-len(l.start))
	l.start = append(l.start, text[:kept]...)
	l.end = append(l.end, text[kept:]...)
	if extra := len(l.end) - maxLog/2; extra > 0 {
		l.end = l.end[extra:]
		l.cut = true
	}
	return len(text), nil
}

func (l *boundedLog) String() string {
	if l.cut {
		note := fmt.Sprintf("\nnote: the log has more than %d MiB, and its middle is left out\n", maxLog>>20)
		return string(l.start) + note + string(l.end)
	}
	return string(l.start) + string(l.end)
}
