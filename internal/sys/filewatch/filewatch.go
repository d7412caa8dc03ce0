// Package filewatch tells when any process reads a file in certain directories.
package filewatch

// A Watch reports reads until it is stopped.
type Watch struct {
	// Events gets a value soon after a file has been read. Several reads may give one value.
	Events <-chan struct{}

	stop func()
}

// WatchReads starts to watch the files in some directories.
// A directory that is missing or cannot be watched, as in a sandbox, is left out.
func WatchReads(directories []string) *Watch {
	events := make(chan struct{}, 1)
	notify := func() {
		select {
		case events <- struct{}{}:
		default: // an event is waiting already
		}
	}
	return &Watch{Events: events, stop: watchReads(directories, notify)}
}

// Stop ends the watch. It must be called once.
func (w *Watch) Stop() { w.stop() }
