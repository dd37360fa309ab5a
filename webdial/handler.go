//go:build !js

package webdial

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

// Handler serves the URL that [Dialer] is given. It passes WebSocket requests to ws, and tells
// any other how to reach udp. Either may be nil, which leaves pages only the other.
//
// A page looks for udp on the host of that URL, at the port number that udp is bound to.
func Handler(udp *webtransport.Listener, ws *wstransport.Listener) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Upgrade") == "":
			offer(w, udp)
		case ws == nil:
			http.Error(w, "this server has no WebSocket listener", http.StatusNotFound)
		default:
			ws.ServeHTTP(w, r)
		}
	})
}

func offer(w http.ResponseWriter, udp *webtransport.Listener) {
	// Any page may read this: it is no secret, and the listeners check the origin.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if udp == nil {
		http.Error(w, "this server has no WebTransport listener", http.StatusNotFound)
		return
	}
	_, port, portErr := net.SplitHostPort(udp.Addr().String())
	fingerprints, err := udp.BrowserFingerprints()
	if err := errors.Join(portErr, err); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.WriteString(w, strings.TrimSpace(port+" "+fingerprints)) // the page may have gone
}
