package main

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBotDribblesWithNoCorrectionOnceItsClockHasSettled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		play := func(length time.Duration) (at, corrections int) {
			var out strings.Builder
			require.NoError(t, run(length, &out))
			_, err := fmt.Sscanf(out.String(), "the ball is at %d, after %d corrections", &at, &corrections)
			require.NoError(t, err)
			return at, corrections
		}
		_, early := play(2 * time.Second)
		at, late := play(10 * time.Second)
		assert.Greater(t, at, 40)
		assert.Equal(t, early, late)
	})
}
