package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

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
