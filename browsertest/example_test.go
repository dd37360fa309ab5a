package browsertest_test

import (
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/facet/facet/browsertest"
)

var t *testing.T // in a real test, its parameter

func ExampleStartFirefox() {
	site := httptest.NewServer(browsertest.Build(t, "./client"))
	t.Cleanup(site.Close)

	page := browsertest.StartFirefox(t).Open(t, site.URL)
	page.Wait("globalThis.joined") // which the client sets
	page.Type("w")
	t.Log(browsertest.Eval[string](page, "document.title"))
}

func Example() {
	site := httptest.NewServer(browsertest.Build(t, "./client"))
	t.Cleanup(site.Close)

	page := browsertest.Start(t).Open(t, site.URL)
	page.Wait("globalThis.joined") // which the client sets
	page.Do(chromedp.KeyEvent("w"))
	t.Log(browsertest.Get(page, chromedp.Evaluate[string]("document.title")))
}
