package inspect

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// admit returns an error for a request from another machine, or from another site that a browser on this
// machine has open. A site that has pointed its own name at loopback gives itself away by its Host header.
func (in *Inspector) admit(r *http.Request) error {
	host := hostname(r.Host)
	origin := r.Header.Get("Origin")
	listed := slices.ContainsFunc(in.hosts, func(h string) bool { return strings.EqualFold(h, host) })
	switch site := r.Header.Get("Sec-Fetch-Site"); {
	case !listed && !isLoopback(host):
		return fmt.Errorf("the host %q is not in the inspector's Config.Hosts", host)
	case !listed && !isLoopback(hostname(r.RemoteAddr)):
		return errors.New("other machines must use a name in the inspector's Config.Hosts")
	case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host,
		strings.HasSuffix(site, "-site") && r.Header.Get("Sec-Fetch-Dest") != "document": // a link to the page is fine
		return errors.New("the inspector answers only its own page")
	}
	return nil
}

func hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}
