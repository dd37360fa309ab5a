package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/facet/facet/cluster"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

const (
	playPath = "/play"
	// httpTimeout bounds a request, its answer, and the wait for the next. A WebSocket is past it.
	httpTimeout = 10 * time.Second
	// maxHeaders, in bytes, leaves a player's headers within what a gateway can pass to a room.
	maxHeaders = 32 << 10
)

// serve runs the gateway until ctx ends or one of its HTTP servers fails. It prints to out once
// everything listens.
func serve(ctx context.Context, o *options, out, faults *log.Logger) error {
	cfg, err := o.clusterConfig()
	if err != nil {
		return err
	}
	ports, err := listen(o)
	defer ports.close()
	if err != nil {
		return err
	}
	cfg.OnError = func(err error) { faults.Print(err) }
	c, err := cluster.Connect(ctx, cfg)
	if err != nil {
		return err
	}
	defer c.Close()
	gateway, err := c.Gateway(ports.udp, ports.ws)
	if err != nil {
		return err
	}

	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	lines := []string{fmt.Sprintf("listening on %s with --fingerprint %s", ports.udp.Addr(), ports.udp.Fingerprint())}
	if ports.web != nil {
		mux := http.NewServeMux()
		scheme := "http"
		mux.Handle(playPath, webdial.Handler(ports.udp, ports.ws))
		defer serveHTTP(ports.web, mux, fail)()
		if o.browsers.given() {
			scheme = "https"
		}
		lines = append(lines, fmt.Sprintf("pages connect to %s://%s%s", scheme, ports.web.Addr(), playPath))
	}
	if ports.monitor != nil {
		defer serveHTTP(ports.monitor, monitor(running, c.Ping, gateway.Stats), fail)()
		lines = append(lines, fmt.Sprintf("health and metrics are at http://%s", ports.monitor.Addr()))
	}
	if o.embedsNATS() { // any other URL is its owner's secret
		lines = append(lines, fmt.Sprintf("room servers connect to %s", c.URL()))
	}
	out.Print(strings.Join(lines, "\n"))

	<-running.Done()
	gateway.Close() // while the monitor still answers
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// ports holds the sockets. Those whose flags are empty are nil.
type ports struct {
	udp          *webtransport.Listener
	ws           *wstransport.Listener
	web, monitor net.Listener
}

// listen returns what it has opened, also with an error.
func listen(o *options) (p ports, err error) {
	browsers, err := o.browsers.load("--web-", tls.LoadX509KeyPair)
	if err != nil {
		return p, err
	}
	players, err := o.players.load("--", devcert.Keep)
	if err != nil {
		return p, err
	}
	p.ws, err = wstransport.NewListener(wstransport.Config{Origins: o.origins, MaxConns: o.maxConns, MaxConnsPerAddr: o.maxConnsPerAddr})
	if err != nil {
		return p, fmt.Errorf("--origin: %w", err)
	}
	if o.web != "" {
		if p.web, err = listenWeb(o, browsers); err != nil {
			return p, fmt.Errorf("--web: %w", err)
		}
	}
	if o.monitor != "" {
		if p.monitor, err = net.Listen("tcp", o.monitor); err != nil {
			return p, fmt.Errorf("--monitor: %w", err)
		}
	}
	p.udp, err = webtransport.Listen(net.JoinHostPort(o.bind, strconv.Itoa(int(o.port))), webtransport.Config{
		TLS: players, BrowserTLS: browsers, Origins: o.origins, MaxConns: o.maxConns, MaxConnsPerAddr: o.maxConnsPerAddr,
	})
	if err != nil {
		return p, fmt.Errorf("--bind and --port: %w", err)
	}
	return p, nil
}

func listenWeb(o *options, browsers *tls.Config) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", o.web)
	if err != nil {
		return nil, err
	}
	if browsers == nil && !o.webPlaintext && !addr.IP.IsLoopback() {
		return nil, errors.New("beyond loopback it needs --web-cert, or --web-plaintext behind a proxy that adds TLS")
	}
	ln, err := net.Listen("tcp", addr.String())
	if err != nil || browsers == nil {
		return ln, err
	}
	return tls.NewListener(ln, browsers), nil
}

// close ignores errors, which only say that something has been closed already.
func (p ports) close() {
	if p.udp != nil {
		_ = p.udp.Close()
	}
	if p.ws != nil {
		_ = p.ws.Close()
	}
	for _, ln := range []net.Listener{p.web, p.monitor} {
		if ln != nil {
			_ = ln.Close()
		}
	}
}

func serveHTTP(ln net.Listener, handler http.Handler, fail func(error)) (stop func()) {
	server := &http.Server{
		Handler: handler, ReadTimeout: httpTimeout, WriteTimeout: httpTimeout, MaxHeaderBytes: maxHeaders,
		ErrorLog: log.New(io.Discard, "", 0), // or any stranger could fill the log with failed handshakes
	}
	go func() { fail(fmt.Errorf("serving HTTP on %s: %w", ln.Addr(), server.Serve(ln))) }()
	return func() { _ = server.Close() } // the program is ending
}
