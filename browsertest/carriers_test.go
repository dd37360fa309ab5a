package browsertest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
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

// A site is the echo page and its server. The checks share one, since loading a page costs more
// than any of them.
type site struct {
	mux  *http.ServeMux
	url  string
	page *browsertest.Page
}

// A fixture is one check's listeners, which the site serves under the check's name.
type fixture struct {
	*testing.T
	site
	ctx context.Context
	udp *webtransport.Listener
	ws  *wstransport.Listener
}

func (s site) run(t *testing.T, name string, check func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		t.Cleanup(cancel)
		f := &fixture{T: t, site: s, ctx: ctx}
		f.page = s.page.For(t)
		f.udp, f.ws = f.listen(f.url)
		check(f)
	})
}

// mount returns a URL that is relative to the page.
func (f *fixture) mount(h http.Handler) string {
	f.mux.Handle("/"+f.Name(), h)
	return "/" + f.Name()
}

// serve returns a URL of another origin.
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

func (f *fixture) dial(url string, patience time.Duration) {
	f.page.Wait("globalThis.dial")
	f.page.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("void (globalThis.link = dial(%q, %d))", url, patience.Milliseconds())))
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

// state waits for a property of the last dial.
func (f *fixture) state(name string) string {
	f.page.Wait("link." + name)
	return browsertest.Get(f.page, chromedp.Evaluate[string]("link."+name))
}

func payload(seed, size int) []byte {
	return bytes.Repeat([]byte(fmt.Sprintf("%06d\xff", seed)), size/7+1)[:size]
}

func testCarriers(t *testing.T, browser *browsertest.Browser) {
	s := site{mux: http.NewServeMux()}
	s.mux.Handle("/", browsertest.Build(t, "./internal/echo"))
	server := httptest.NewServer(s.mux)
	t.Cleanup(server.Close)
	s.url, s.page = server.URL, browser.Open(t, server.URL)

	both := func(name string, check func(*fixture, transport.Conn)) {
		s.run(t, "WebTransport/"+name, func(f *fixture) {
			f.dial(f.mount(webdial.Handler(f.udp, f.ws)), time.Minute)
			check(f, f.accept(f.udp))
		})
		s.run(t, "WebSocket/"+name, func(f *fixture) {
			f.dial(f.mount(webdial.Handler(nil, f.ws)), time.Minute)
			check(f, f.accept(f.ws))
		})
	}
	both("MessagesAndDatagramsComeBack", messagesAndDatagramsComeBack)
	both("ServersReasonFollowsItsLastWords", serversReasonFollowsItsLastWords)
	both("PagesReasonArrives", pagesReasonArrives)
	both("PageThatStopsReceivingGrowsNoQueue", pageThatStopsReceivingGrowsNoQueue)
	both("LeavingThePageEndsTheConnection", leavingThePageEndsTheConnection)
	// These come last, since Chromium delays a page's dials after some have failed.
	s.run(t, "BlockedUDPFallsBack", blockedUDPFallsBack)
	s.run(t, "WrongCertificateIsNotTrusted", wrongCertificateIsNotTrusted)
	s.run(t, "OtherOriginsAreRefusedUnlessListed", otherOriginsAreRefusedUnlessListed)
	s.run(t, "MalformedURLIsAnError", malformedURLIsAnError)
}

func messagesAndDatagramsComeBack(f *fixture, c transport.Conn) {
	for i, size := range []int{0, 1, 1200, 16384, 70_000, 550_000, 550_000} { // more than one window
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

func serversReasonFollowsItsLastWords(f *fixture, c transport.Conn) {
	reason := "<b>banned</b> " + strings.Repeat("é", 400) // longer than either protocol's own close takes
	require.NoError(f, c.Send(payload(1, 100_000)))
	require.NoError(f, c.Close(7, reason))
	assert.Equal(f, (&transport.CloseError{Code: 7, Reason: reason, Remote: true}).Error(), f.state("ended"))
}

func pagesReasonArrives(f *fixture, c transport.Conn) {
	require.NoError(f, c.Send([]byte("last words")))
	require.NoError(f, c.Send([]byte("close")))
	f.expect(c, []byte("last words"))
	_, err := c.Receive(f.ctx)
	assert.Equal(f, &transport.CloseError{Code: 1<<31 + 5, Reason: "the page is leaving", Remote: true}, err)
}

func leavingThePageEndsTheConnection(f *fixture, c transport.Conn) {
	f.echo(c, []byte("hello"))
	f.page.Do(chromedp.Reload())
	_, err := c.Receive(f.ctx)
	require.Error(f, err)
	require.NoError(f, f.ctx.Err())
	if closed, ok := errors.AsType[*transport.CloseError](err); ok {
		assert.NotEqual(f, transport.CodeProtocol, closed.Code, "leaving is no fault")
	}
}

func pageThatStopsReceivingGrowsNoQueue(f *fixture, c transport.Conn) {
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
	f.page.Do(chromedp.Evaluate[chromedp.Void]("link.resume()"))
	for i := range sent {
		f.expect(c, payload(i, 7))
	}
}

// offer serves a WebSocket with a made-up offer of WebTransport.
func (f *fixture) offer(udp net.Addr, fingerprints string) string {
	return f.mount(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			f.ws.ServeHTTP(w, r)
		} else {
			fmt.Fprintf(w, "%d %s", udp.(*net.UDPAddr).Port, fingerprints)
		}
	}))
}

func blockedUDPFallsBack(f *fixture) {
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(f, err)
	defer silent.Close()
	f.dial(f.offer(silent.LocalAddr(), strings.Repeat("0", 64)), 500*time.Millisecond)
	f.echo(f.accept(f.ws), []byte("hello"))
	assert.Contains(f, f.state("fellBack"), "no answer in 500ms")
}

func wrongCertificateIsNotTrusted(f *fixture) {
	f.dial(f.offer(f.udp.Addr(), f.udp.Fingerprint()), time.Minute)
	f.echo(f.accept(f.ws), []byte("hello"))
	assert.Contains(f, f.state("fellBack"), "WebTransportError")
}

func otherOriginsAreRefusedUnlessListed(f *fixture) {
	f.dial(f.serve(webdial.Handler(f.listen())), time.Minute)
	ended := f.state("ended")
	assert.Contains(f, ended, "WebTransportError")
	assert.Contains(f, ended, "refused this page")
	assert.Contains(f, ended, fmt.Sprintf("must list %q in webtransport.Config.Origins", f.url))

	udp, ws := f.listen(f.url)
	f.dial(f.serve(webdial.Handler(udp, nil)), time.Minute)
	f.echo(f.accept(udp), []byte("hello"))
	f.dial(f.serve(webdial.Handler(nil, ws)), time.Minute)
	f.echo(f.accept(ws), []byte("hello"))
}

func malformedURLIsAnError(f *fixture) {
	f.dial("http://", time.Minute)
	assert.Contains(f, f.state("ended"), "Invalid URL")
	f.dial(strings.TrimPrefix(f.url, "http://"), time.Minute)
	assert.Contains(f, f.state("ended"), "must be an https or http URL")
}
