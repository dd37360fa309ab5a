package tutorial_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	// The programs use these, so a change to one must outdate this test's cached result.
	_ "github.com/facet/facet/predict"
	_ "github.com/facet/facet/quictransport"
)

func TestEachStepShowsWhatThePageSays(t *testing.T) {
	programs := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", programs, "./...").CombinedOutput()
	require.NoError(t, err, "%s", output)

	plays := map[string]func(t *testing.T, program string, s step){
		"step1": drawOnce,
		"step2": walkAlone,
		"step3": func(t *testing.T, program string, s step) { walkApart(t, program, s) },
		"step4": keepScoresPrivate,
		"step5": keepScoresPrivate,
	}
	steps := readSteps(t)
	require.Len(t, steps, len(plays))
	for name, play := range plays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(t, filepath.Join(programs, name), steps[name])
		})
	}
}

func drawOnce(t *testing.T, program string, s step) {
	p := start(t, program, s.commands[0]...)
	p.awaitExit()
	require.Equal(t, s.screens, p.screens())
}

func walkAlone(t *testing.T, program string, s step) {
	require.Len(t, s.screens, 1)
	p := start(t, program, s.commands[0]...)
	p.await("^@")
	p.press("d")
	p.awaitScreen(s.screens[0])
	p.press("q")
	p.awaitExit()
}

// walkApart runs the step's server and two clients on a free port. Ann walks right, and Bob down.
func walkApart(t *testing.T, program string, s step) (ann, bob *process) {
	require.Len(t, s.commands, 3)
	require.Len(t, s.screens, 2)
	server := start(t, program, append(s.commands[0], "--port", "0")...)
	found := server.await(`^listening on 127\.0\.0\.1:(\d+) with --fingerprint (\w+)\n`)
	port, fingerprint := found[0], found[1]
	join := func(flags []string) *process {
		flags[slices.Index(flags, "HASH")] = fingerprint
		client := start(t, program, append(flags, "--port", port)...)
		client.await("^@")
		return client
	}
	ann = join(s.commands[1])
	bob = join(s.commands[2])

	ann.press("d")
	bob.press("s")
	ann.awaitScreen(s.screens[0])
	bob.awaitScreen(s.screens[1])
	ann.press("q")
	ann.awaitExit()
	bob.await(`^([.$@]+\n){4}[^A]*$`) // Ann's walker and name are gone
	return ann, bob
}

func keepScoresPrivate(t *testing.T, program string, s step) {
	ann, bob := walkApart(t, program, s)
	require.NotRegexp(t, `"Bob": \d`, strings.Join(ann.screens(), ""))
	require.NotRegexp(t, `"Ann": \d`, strings.Join(bob.screens(), ""))
}
