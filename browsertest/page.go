package browsertest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// pollEvery is how often Wait looks. It looks from outside, as a hidden page's timers are slow.
const pollEvery = 20 * time.Millisecond

// A Page is a window of a Browser. Its methods fail the test that opened it.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Open loads url in a new window, until the test ends. The page's console goes to the test's log.
func (b *Browser) Open(t testing.TB, url string) *Page {
	t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	var logging sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		logging.Wait()
	})
	require.NoError(t, chromedp.Do(ctx), "opening a window")
	console := chromedp.Console(ctx)
	logging.Go(func() {
		for message, err := range console {
			if err != nil {
				return // the window has closed
			}
			t.Logf("console: %s", message.Text)
		}
	})
	p := &Page{t, ctx}
	p.Do(chromedp.Navigate(url))
	return p
}

// For returns the same window, with methods that fail t: for subtests that share a page.
func (p *Page) For(t testing.TB) *Page { return &Page{t, p.ctx} }

// Do runs actions such as chromedp.KeyEvent, in order.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	Get(p, chromedp.Steps(actions...))
}

// Get returns the result of an action such as chromedp.Evaluate or chromedp.CaptureScreenshot.
func Get[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(p.t, err)
	return result
}

// Wait returns when a JavaScript expression is truthy, and fails the test if that takes a minute.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for start := time.Now(); !Get(p, chromedp.Evaluate[bool]("Boolean("+expression+")")); time.Sleep(pollEvery) {
		require.Less(p.t, time.Since(start), patience, "waiting for %s", expression)
	}
}
