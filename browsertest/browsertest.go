// Package browsertest runs wasm programs in a headless Chromium, for tests.
//
// It is a module of its own, so that Facet does not depend on chromedp.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience is how long a page has to do what a test waits for.
const patience = time.Minute

// A Browser is a running Chromium.
type Browser struct{ ctx context.Context }

// Start runs Chromium until the test ends: the program that $CHROMIUM names, or else one on the
// PATH. With none there the test is skipped, but a $CHROMIUM that does not run fails it.
func Start(t testing.TB, options ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	all := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(t)),
		chromedp.StartTimeout(patience),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it does not start otherwise
	)
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(all, options...)...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx), "starting Chromium")
	return &Browser{ctx}
}

func find(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no Chromium: put one on the PATH, or set CHROMIUM to its path")
	return ""
}
