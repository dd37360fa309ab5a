package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

// screen takes lines from any goroutine.
type screen chan string

func newScreen() screen { return make(screen, 100) }

func (s screen) Write(line []byte) (int, error) {
	s <- string(line)
	return len(line), nil
}

func (s screen) text() (all string) {
	for len(s) > 0 {
		all += <-s
	}
	return all
}

// scorers returns who printed a score, once for each that it saw.
func scorers(text string) (names []string) {
	for _, match := range regexp.MustCompile(`(\w+) scored`).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestWithNoFlagsBotsJoinAndEachSeesOnlyItsOwnScore(t *testing.T) {
	out := newScreen()
	require.NoError(t, run(t.Context(), []string{"--time", "500ms"}, out))
	assert.ElementsMatch(t, []string{"you", "ann", "bob", "cy"}, scorers(out.text()))
}

func TestOfflineThePlayerChatsAndScores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := newScreen()
		require.NoError(t, run(t.Context(), []string{"--offline", "--time", "30s"}, out))
		assert.Regexp(t, `^you hears "you: catch me!"\nyou scored [1-9]\d*\n$`, out.text())
	})
}

func TestClientsJoinAHostOrAServer(t *testing.T) {
	for role, players := range map[string][]string{"--host": {"ann", "you"}, "--server": {"ann", "bob"}} {
		t.Run(role, func(t *testing.T) {
			out := newScreen()
			var all sync.WaitGroup
			start := func(args string) error { return run(t.Context(), strings.Fields(args), out) }
			all.Go(func() { assert.NoError(t, start(role+" --bind 127.0.0.1 --port 0 --time 500ms")) })
			var addr, fingerprint string
			_, err := fmt.Sscanf(<-out, "listening on %s with --fingerprint %s", &addr, &fingerprint)
			require.NoError(t, err)
			connect := "--connect " + addr + " --fingerprint "

			require.ErrorIs(t, start(connect+strings.Repeat("0", 64)), transport.ErrFingerprint)
			for _, name := range players {
				if name != "you" {
					all.Go(func() { assert.NoError(t, start(connect+fingerprint+" --name "+name)) })
				}
			}
			all.Wait()
			assert.ElementsMatch(t, players, scorers(out.text()))
		})
	}
}

func TestAHeadingCannotBuySpeed(t *testing.T) {
	assert.Equal(t, Vec{X: 1}, step(Vec{}, Vec{X: math.MaxFloat64}, 1))
}
