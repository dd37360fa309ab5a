package tutorial_test

import (
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience bounds each wait. Only a test that fails waits so long.
const patience = time.Minute

// A process is one of the tutorial's programs, running with a test at its keyboard.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard io.Writer

	mu      sync.Mutex
	printed strings.Builder
}

// start runs a program until it quits or the test ends.
func start(t *testing.T, program string, flags ...string) *process {
	p := &process{t: t, cmd: exec.CommandContext(t.Context(), program, flags...)}
	p.cmd.Stdout = p
	p.cmd.Stderr = p
	keyboard, err := p.cmd.StdinPipe()
	require.NoError(t, err)
	p.keyboard = keyboard
	require.NoError(t, p.cmd.Start())
	t.Cleanup(func() { _ = p.cmd.Wait() })
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.Write(text)
}

// screens returns each text that the program has shown, oldest first.
func (p *process) screens() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	plain := strings.NewReplacer("\x1b[A", "", "\r", "").Replace(p.printed.String())
	return strings.Split(plain, "\x1b[J")
}

// await waits until the screen matches a regular expression, and returns what its groups matched.
func (p *process) await(pattern string) (groups []string) {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		screens := p.screens()
		screen := screens[len(screens)-1]
		require.Regexp(t, expression, screen)
		groups = expression.FindStringSubmatch(screen)[1:]
	}, patience, 10*time.Millisecond)
	return groups
}

// awaitScreen waits until the screen is exactly this.
func (p *process) awaitScreen(screen string) {
	p.t.Helper()
	p.await("^" + regexp.QuoteMeta(screen) + "$")
}

func (p *process) press(key string) {
	_, err := io.WriteString(p.keyboard, key)
	require.NoError(p.t, err)
}

// awaitExit waits until the program has ended with no error.
func (p *process) awaitExit() {
	p.t.Helper()
	stuck := time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() })
	defer stuck.Stop()
	require.NoError(p.t, p.cmd.Wait())
}
