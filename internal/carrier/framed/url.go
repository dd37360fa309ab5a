package framed

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// CheckURL refuses an address that does not start with one of the schemes, and names the form
// wanted. In a browser, a URL that is relative to the page passes too. The rest of the URL is left to
// the carrier's parser.
func CheckURL(address string, schemes ...string) error {
	scheme, _, absolute := strings.Cut(address, "://")
	if absolute && slices.Contains(schemes, strings.ToLower(scheme)) {
		return nil
	}
	// A browser would take "127.0.0.1:8080" for a path, and "localhost:8080" for a scheme.
	if i := strings.IndexAny(address, ":/?#"); runtime.GOOS == "js" && (i < 0 || address[i] != ':') {
		return nil
	}
	return fmt.Errorf("the address must be an %s URL, such as %s://example.com:8080/play", strings.Join(schemes, " or "), schemes[0])
}
