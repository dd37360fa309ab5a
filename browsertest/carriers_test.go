package browsertest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/browsertest"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

// A fixture is a site with the echo page and both carriers.
type fixture struct {
	*testing.T
	ctx     context.Context
	browser *browsertest.Browser
	mux     *http.ServeMux
	url     string
	udp     *webtransport.Listener
	ws      *wstransport.Listener
}

func newFixture(t *testing.T, browser *browsertest.Browser, echo http.Handler) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, browser: browser, mux: http.NewServeMux()}
	f.mux.Handle("/", echo)
	f.url = f.serve(f.mux)
	f.udp, f.ws = f.listen(f.url)
	f.mux.Handle("/play", webdial.Handler(f.udp, f.ws))
	f.mux.Handle("/tcp", webdial.Handler(nil, f.ws))
	return f
}

func (f *fixture) serve(h http.Handler) string {
	site := httptest.NewServer(h)
	f.Cleanup(site.Close)
	return site.URL
}

func (f *fixture) listen(origins ...string) (*webtransport.Listener, *wstransport.Listener) {
	cfg := webtransport.Config{Origins: origins}
	cfg.Limits.Backlog = 1 << 20
	udp, err := webtransport.Listen("127.0.0.1:0", cfg)
	require.NoError(f, err)
	f.Cleanup(func() { udp.Close() })
	ws, err := wstransport.NewListener(wstransport.Config{Origins: origins, Limits: cfg.Limits})
	require.NoError(f, err)
	f.Cleanup(func() { ws.Close() })
	return udp, ws
}

func (f *fixture) open(address, patience string) *browsertest.Page {
	return f.browser.Open(f.T, f.url+"/?"+url.Values{"url": {address}, "patience": {patience}}.Encode())
}

func (f *fixture) accept(ln transport.Listener) transport.Conn {
	c, err := ln.Accept(f.ctx)
	require.NoError(f, err)
	return c
}

// expect requires that c's next reliable message is want.
func (f *fixture) expect(c transport.Conn, want []byte) {
	for {
		m, err := c.Receive(f.ctx)
		require.NoError(f, err)
		if !m.Datagram {
			require.True(f, bytes.Equal(want, m.Data), "a message of %d bytes came back as another of %d", len(want), len(m.Data))
			return
		}
	}
}

func (f *fixture) echo(c transport.Conn, msg []byte) {
	require.NoError(f, c.Send(msg))
	f.expect(c, msg)
}

func variable(p *browsertest.Page, name string) string {
	p.Wait("globalThis." + name)
	return browsertest.Get(p, chromedp.Evaluate[string](name))
}

func payload(seed, size int) []byte {
	return bytes.Repeat([]byte(fmt.Sprintf("%06d\xff", seed)), size/7+1)[:size]
}

func TestCarriersInChromium(t *testing.T) {
	browser, echo := browsertest.Start(t), browsertest.Build(t, "./internal/echo")
	for name, check := range map[string]func(*fixture, *browsertest.Page, transport.Conn){
		"MessagesAndDatagramsComeBack":       messagesAndDatagramsComeBack,
		"ServersReasonFollowsItsLastWords":   serversReasonFollowsItsLastWords,
		"PagesReasonArrives":                 pagesReasonArrives,
		"LeavingThePageEndsTheConnection":    leavingThePageEndsTheConnection,
		"PageThatStopsReceivingGrowsNoQueue": pageThatStopsReceivingGrowsNoQueue,
	} {
		t.Run("WebTransport/"+name, func(t *testing.T) {
			f := newFixture(t, browser, echo)
			page := f.open("/play", "1m")
			check(f, page, f.accept(f.udp))
		})
		t.Run("WebSocket/"+name, func(t *testing.T) {
			f := newFixture(t, browser, echo)
			page := f.open("/tcp", "1m")
			check(f, page, f.accept(f.ws))
		})
	}
	for name, check := range map[string]func(*fixture){
		"BlockedUDPFallsBack":                blockedUDPFallsBack,
		"WrongCertificateIsNotTrusted":       wrongCertificateIsNotTrusted,
		"OtherOriginsAreRefusedUnlessListed": otherOriginsAreRefusedUnlessListed,
		"MalformedURLIsAnError":              malformedURLIsAnError,
	} {
		t.Run(name, func(t *testing.T) { check(newFixture(t, browser, echo)) })
	}
}

func messagesAndDatagramsComeBack(f *fixture, _ *browsertest.Page, c transport.Conn) {
	for i, size := range []int{0, 1, 1200, 16384, 70_000, 900_000, 900_000} { // more than one window
		f.echo(c, payload(i, size))
	}
	for _, size := range []int{0, 1, 200, transport.MaxDatagram} {
		for want := payload(size, size); ; { // until one gets through
			require.NoError(f, f.ctx.Err(), "no datagram of %d bytes came back", size)
			require.NoError(f, c.SendDatagram(want))
			ctx, cancel := context.WithTimeout(f.ctx, time.Second)
			m, _ := c.Receive(ctx)
			cancel()
			if m.Datagram && bytes.Equal(want, m.Data) {
				break
			}
		}
	}
	assert.Equal(f, []string{f.url}, c.Peer().Header["Origin"])
}

func serversReasonFollowsItsLastWords(f *fixture, page *browsertest.Page, c transport.Conn) {
	reason := "<b>banned</b> " + strings.Repeat("é", 400) // longer than either protocol's own close takes
	require.NoError(f, c.Send(payload(1, 100_000)))
	require.NoError(f, c.Close(7, reason))
	assert.Equal(f, (&transport.CloseError{Code: 7, Reason: reason, Remote: true}).Error(), variable(page, "ended"))
}

func pagesReasonArrives(f *fixture, _ *browsertest.Page, c transport.Conn) {
	require.NoError(f, c.Send([]byte("last words")))
	require.NoError(f, c.Send([]byte("close")))
	f.expect(c, []byte("last words"))
	_, err := c.Receive(f.ctx)
	assert.Equal(f, &transport.CloseError{Code: 1<<31 + 5, Reason: "the page is leaving", Remote: true}, err)
}

func leavingThePageEndsTheConnection(f *fixture, page *browsertest.Page, c transport.Conn) {
	f.echo(c, []byte("hello"))
	page.Do(chromedp.Reload())
	_, err := c.Receive(f.ctx)
	require.Error(f, err)
	require.NoError(f, f.ctx.Err())
	if closed, ok := errors.AsType[*transport.CloseError](err); ok {
		assert.NotEqual(f, transport.CodeProtocol, closed.Code, "leaving is no fault")
	}
}

func pageThatStopsReceivingGrowsNoQueue(f *fixture, page *browsertest.Page, c transport.Conn) {
	const size, mostHeld = 32 << 10, 32 << 20
	f.echo(c, []byte("hello"))
	require.NoError(f, c.Send([]byte("pause")))
	sent := 0
	for refusals := 0; refusals < 30; {
		require.Less(f, sent*size, mostHeld, "the page takes without limit")
		require.NoError(f, c.SendDatagram(payload(sent, 100)))
		if err := c.Send(payload(sent, size)); err != nil {
			require.ErrorIs(f, err, transport.ErrBacklog)
			refusals++
			time.Sleep(10 * time.Millisecond)
		} else {
			sent, refusals = sent+1, 0
		}
	}
	f.Logf("the path held %d KiB", sent*size>>10)
	page.Do(chromedp.Evaluate[chromedp.Void]("resume()"))
	for i := range sent {
		f.expect(c, payload(i, 7))
	}
}

// offer serves a WebSocket with a made-up offer of WebTransport.
func (f *fixture) offer(udp net.Addr, fingerprints string) string {
	f.mux.HandleFunc("/offer", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			f.ws.ServeHTTP(w, r)
		} else {
			fmt.Fprintf(w, "%d %s", udp.(*net.UDPAddr).Port, fingerprints)
		}
	})
	return "/offer"
}

func blockedUDPFallsBack(f *fixture) {
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(f, err)
	defer silent.Close()
	page := f.open(f.offer(silent.LocalAddr(), strings.Repeat("0", 64)), "500ms")
	f.echo(f.accept(f.ws), []byte("hello"))
	assert.Contains(f, variable(page, "fellBack"), "no answer in 500ms")
}

func wrongCertificateIsNotTrusted(f *fixture) {
	page := f.open(f.offer(f.udp.Addr(), f.udp.Fingerprint()), "1m")
	f.echo(f.accept(f.ws), []byte("hello"))
	assert.Contains(f, variable(page, "fellBack"), "WebTransportError")
}

func otherOriginsAreRefusedUnlessListed(f *fixture) {
	ended := variable(f.open(f.serve(webdial.Handler(f.listen())), "1m"), "ended")
	assert.Contains(f, ended, "WebTransportError")
	assert.Contains(f, ended, "refused this page")

	udp, ws := f.listen(f.url)
	f.open(f.serve(webdial.Handler(udp, nil)), "1m")
	f.echo(f.accept(udp), []byte("hello"))
	f.open(f.serve(webdial.Handler(nil, ws)), "1m")
	f.echo(f.accept(ws), []byte("hello"))
}

func malformedURLIsAnError(f *fixture) {
	assert.Contains(f, variable(f.open("http://", "1m"), "ended"), "Invalid URL")
}
