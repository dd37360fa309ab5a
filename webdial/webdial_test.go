//go:build !js

package webdial_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

func listenUDP(t *testing.T) *webtransport.Listener {
	udp, err := webtransport.Listen("127.0.0.1:0", webtransport.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { udp.Close() })
	return udp
}

func listenWS(t *testing.T) *wstransport.Listener {
	ws, err := wstransport.NewListener(wstransport.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { ws.Close() })
	return ws
}

func serve(t *testing.T, h http.HandlerFunc) string {
	site := httptest.NewServer(h)
	t.Cleanup(site.Close)
	return site.URL
}

// reach requires that a dial arrives at ln, and returns why it fell back, if it did.
func reach(t *testing.T, url string, patience time.Duration, ln transport.Listener) (fellBack error) {
	t.Helper()
	dial := webdial.Dialer(webdial.Config{Patience: patience, OnFallback: func(why error) { fellBack = why }})
	client, err := dial(t.Context(), url, "")
	require.NoError(t, err)
	client.Close(7, "")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server, err := ln.Accept(ctx)
	require.NoError(t, err)
	_, err = server.Receive(ctx)
	require.Equal(t, &transport.CloseError{Code: 7, Remote: true}, err)
	return fellBack
}

func TestEachDialLearnsThePresentPortAndCertificate(t *testing.T) {
	var udp atomic.Pointer[webtransport.Listener]
	ws := listenWS(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { webdial.Handler(udp.Load(), ws).ServeHTTP(w, r) })
	for range 2 {
		udp.Store(listenUDP(t))
		require.NoError(t, reach(t, url, time.Minute, udp.Load()))
	}
}

func TestLaterLinesOfAnOfferAreIgnored(t *testing.T) {
	udp := listenUDP(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		webdial.Handler(udp, nil).ServeHTTP(w, r)
		_, _ = fmt.Fprint(w, "\nsomething new")
	})
	require.NoError(t, reach(t, url, time.Minute, udp))
}

func TestATLSConfigThatOffersHTTP2StillGetsTheOffer(t *testing.T) {
	site := httptest.NewUnstartedServer(webdial.Handler(listenUDP(t), nil))
	site.EnableHTTP2 = true
	site.StartTLS()
	t.Cleanup(site.Close)
	conf := &tls.Config{RootCAs: x509.NewCertPool(), NextProtos: []string{"h2", "http/1.1"}}
	conf.RootCAs.AddCert(site.Certificate())
	c, err := webdial.Dialer(webdial.Config{WebSocket: wstransport.Config{TLS: conf}, Patience: time.Minute})(t.Context(), site.URL, "")
	require.NoError(t, err)
	c.Close(0, "")
}

func TestFallsBackAndSaysWhy(t *testing.T) {
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	for why, offer := range map[string]string{
		"no answer in 200ms":          fmt.Sprint(silent.LocalAddr().(*net.UDPAddr).Port),
		"is not the URL of a webdial": "<!doctype html>",
		`it answered "1 000`:          "1 " + strings.Repeat("0", 2000),
		"64 hexadecimal digits":       "1 abc",
		"answered with status 404":    "",
	} {
		ws := listenWS(t)
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if offer == "" || r.Header.Get("Upgrade") != "" {
				webdial.Handler(nil, ws).ServeHTTP(w, r)
			} else {
				fmt.Fprintf(w, "%s", offer)
			}
		})
		patience := time.Minute
		if strings.HasPrefix(why, "no answer") {
			patience = 200 * time.Millisecond
		}
		assert.ErrorContains(t, reach(t, url, patience, ws), why)
	}
}

func TestFailureNamesBothCarriers(t *testing.T) {
	url, dial := serve(t, webdial.Handler(nil, nil).ServeHTTP), webdial.Dialer(webdial.Config{})
	_, err := dial(t.Context(), url, "")
	assert.ErrorContains(t, err, "for WebTransport")
	assert.ErrorContains(t, err, "no WebSocket listener")
	_, err = dial(t.Context(), url, "00")
	assert.ErrorContains(t, err, "takes none")
}

func TestAConfiguredFingerprintIsNotReplacedByTheOffer(t *testing.T) {
	url := serve(t, webdial.Handler(listenUDP(t), nil).ServeHTTP)
	pinned := webtransport.Config{Fingerprint: strings.Repeat("0", 64)}
	_, err := webdial.Dialer(webdial.Config{WebTransport: pinned, Patience: time.Minute})(t.Context(), url, "")
	assert.ErrorIs(t, err, transport.ErrFingerprint)
}

func TestAnAddressThatIsNoURLNamesTheFormWanted(t *testing.T) {
	site := strings.TrimPrefix(serve(t, http.NotFound), "http://")
	for name, dial := range map[string]transport.Dialer{
		"webdial":      webdial.Dialer(webdial.Config{OnFallback: func(why error) { t.Error("fell back:", why) }}),
		"webtransport": webtransport.Dialer(webtransport.Config{}),
		"wstransport":  wstransport.Dialer(wstransport.Config{}),
	} {
		for _, address := range []string{site, site + "/play", strings.Replace(site, "127.0.0.1", "localhost", 1), "/play", ""} {
			_, err := dial(t.Context(), address, "")
			assert.ErrorContains(t, err, "URL, such as https://", "%s %q", name, address)
		}
	}
}
