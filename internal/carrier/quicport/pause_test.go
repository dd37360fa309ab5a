package quicport

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyABusyListenerPausesAndNeverForMoreThanABatch(t *testing.T) {
	var p readPause
	now := time.Unix(0, 0)
	for _, step := range []struct {
		perSecond int
		want      time.Duration
	}{{500, 0}, {5000, maxPause}, {100_000, 480 * time.Microsecond}, {0, 0}} {
		for range 100 {
			now = now.Add(10 * time.Millisecond)
			p.count(now, step.perSecond/100)
		}
		assert.Equal(t, step.want, p.length, "at %d packets a second", step.perSecond)
	}
}
