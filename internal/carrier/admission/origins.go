package admission

import (
	"fmt"
	"net"
	"path"
	"slices"
	"strings"
)

// Origins are the patterns of the other sites whose pages may connect.
type Origins []string

// ParseOrigins checks a list of patterns such as "https://*.example.com".
func ParseOrigins(patterns []string) (Origins, error) {
	var origins Origins
	for _, pattern := range patterns {
		scheme, host, _ := strings.Cut(pattern, "://")
		if scheme == "" || host == "" || strings.ContainsAny(host, `/?#\ `) {
			return nil, fmt.Errorf("origin %q is not of the form scheme://host or scheme://host:port", pattern)
		}
		// Brackets are those of an IPv6 address, which leaves * as the only wildcard.
		origins = append(origins, strings.ReplaceAll(canonical(pattern), "[", `\[`))
	}
	return origins, nil
}

// Check returns an error unless a request for host, with this Origin header, may connect.
// Browsers always send the header, so a request without one is from no page.
func (o Origins) Check(origin, host string, overTLS bool) error {
	if _, _, err := net.SplitHostPort(host); err != nil && overTLS {
		host += ":443" // or a page on port 80, which anyone on the path can forge, would be its own
	}
	page := canonical(origin)
	own := origin == "" || page == canonical("https://"+host) || page == canonical("http://"+host)
	if own || slices.ContainsFunc(o, func(pattern string) bool {
		matched, _ := path.Match(pattern, page) // ParseOrigins leaves no malformed pattern
		return matched
	}) {
		return nil
	}
	return fmt.Errorf("origin %q is not this server's, and is not listed in Config.Origins", origin)
}

// canonical writes an origin as browsers do: in lower case, without the scheme's own port.
func canonical(origin string) string {
	origin = strings.ToLower(origin)
	if strings.HasPrefix(origin, "https:") {
		return strings.TrimSuffix(origin, ":443")
	}
	return strings.TrimSuffix(origin, ":80")
}
