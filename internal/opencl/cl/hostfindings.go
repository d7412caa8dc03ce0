package cl

import (
	"sync"

	"clinic/internal/core/finding"
)

// hostFindings are the findings about the host that wait for the end of one of its calls, to be passed to
// Config.HostFound. They have a lock of their own, as builds and launches report some without the platform's.
type hostFindings struct {
	mutex   sync.Mutex
	waiting []hostFinding
}

type hostFinding struct {
	finding.Finding
	programSource string
}

func (h *hostFindings) add(f finding.Finding, programSource string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.waiting = append(h.waiting, hostFinding{f, programSource})
}

// tell passes on those that wait. It holds no lock meanwhile.
func (h *hostFindings) tell(hostFound func(finding.Finding, string)) {
	h.mutex.Lock()
	due := h.waiting
	h.waiting = nil
	h.mutex.Unlock()
	for _, f := range due {
		hostFound(f.Finding, f.programSource)
	}
}
