package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

func TestTheGameRunsInOneProcess(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), "", "", "", &out))
	require.Contains(t, out.String(), "All 5 views were right")
	rounds := strings.Split(out.String(), "\n\n")
	require.Equal(t, 3, strings.Count(rounds[0], "B {"), "the teams have met")
	require.Equal(t, 2, strings.Count(rounds[1], "B {"), "and passed each other")
}

func TestTheTwoEndsRunApart(t *testing.T) {
	r, w := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer w.Close()
		served <- run(t.Context(), "127.0.0.1:0", "", "", w)
	}()
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	go func() { _, _ = io.Copy(io.Discard, r) }()
	var addr, fingerprint string
	_, err = fmt.Sscanf(line, "Waiting for: -connect %s -fingerprint %s", &addr, &fingerprint)
	require.NoError(t, err)

	require.ErrorIs(t, run(t.Context(), "", addr, strings.Repeat("0", 64), io.Discard), transport.ErrFingerprint)
	require.NoError(t, run(t.Context(), "", addr, fingerprint, io.Discard))
	require.NoError(t, <-served)
}

func TestALeakFailsTheGame(t *testing.T) {
	defer func(sound *schema.Schema) { Schema = sound }(Schema)
	Schema = schema.Must(
		schema.Share(Unit, schema.Once), schema.Share(Position, schema.Unreliable),
		schema.Share(Waypoint, schema.Reliable), schema.Share(Fuel, schema.Reliable),
	)
	require.ErrorContains(t, run(t.Context(), "", "", "", io.Discard), "seat 0 should see")
}
