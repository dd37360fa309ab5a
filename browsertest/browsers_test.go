package browsertest_test

import (
	"testing"

	"github.com/facet/facet/browsertest"
)

// TestInChromium is one test so that the browser starts once.
func TestInChromium(t *testing.T) {
	browser := browsertest.Start(t)
	t.Run("Carriers", func(t *testing.T) { testCarriers(t, browser) })
	t.Run("Inspector", func(t *testing.T) { testInspector(t, browser) })
	t.Run("GuidesPage", func(t *testing.T) { testGuidesPage(t, browser) })
}
