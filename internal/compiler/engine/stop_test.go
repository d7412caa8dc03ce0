package engine

import (
	"strings"
	"testing"
	"time"

	"clinic/internal/core/fault"
)

func TestAPanicOfATimedTestReachesTheLaunch(t *testing.T) {
	var stop Stop
	err := fault.Catch(func() error {
		defer stop.RequestWhen(func() bool { panic("in the test") })()
		for !stop.Requested() {
			time.Sleep(time.Millisecond)
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "in the test") {
		t.Errorf("got %v", err)
	}
}
