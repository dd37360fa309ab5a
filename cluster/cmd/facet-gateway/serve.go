package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/facet/facet/cluster"
	"github.com/facet/facet/webdial"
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

func serveHTTP(ln net.Listener, handler http.Handler, fail func(error)) (stop func()) {
	server := &http.Server{
		Handler: handler, ReadTimeout: httpTimeout, WriteTimeout: httpTimeout, MaxHeaderBytes: maxHeaders,
		ErrorLog: log.New(io.Discard, "", 0), // or any stranger could fill the log with failed handshakes
	}
	go func() { fail(fmt.Errorf("serving HTTP on %s: %w", ln.Addr(), server.Serve(ln))) }()
	return func() { _ = server.Close() } // the program is ending
}
