// Package browsertest runs wasm programs in a headless Chromium or Firefox, for tests.
//
// It is a module of its own, so that Facet does not depend on chromedp.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long a page has to do what a test waits for.
const patience = time.Minute

// A Browser is a running Chromium or Firefox.
type Browser struct {
	// newWindow opens an empty window until the test ends, and copies its console to the test's log.
	newWindow func(t testing.TB) window
}

// A window is a Page in the protocol of its browser. Page describes the methods.
type window interface {
	navigate(ctx context.Context, url string) error
	reload(ctx context.Context) error
	// evaluate takes an expression whose value is a string.
	evaluate(ctx context.Context, expression string) (string, error)
	press(ctx context.Context, keys string) error
	hold(ctx context.Context, key rune) error
	resize(ctx context.Context, width, height int) error
	screenshot(ctx context.Context) ([]byte, error)
}

// find returns the program that an environment variable names, or else the first of names that is
// on the PATH. It fails the test if the variable is wrong, and skips it if there is no program.
func find(t testing.TB, variable string, names ...string) string {
	t.Helper()
	if name := os.Getenv(variable); name != "" {
		path, err := exec.LookPath(name)
		require.NoError(t, err, "the browser that %s names", variable)
		return path
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("none of %q is on the PATH, and %s is not set", names, variable)
	return ""
}
