package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/examples/arena/game"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

// A server is one world, for pages and native clients alike.
type server struct {
	net *facet.Net
	udp *webtransport.Listener
	web *http.Server
}

func newServer(site http.Handler, socket net.PacketConn, cfg facet.Config, bots int) (*server, error) {
	ws, err := wstransport.NewListener(wstransport.Config{})
	if err != nil {
		return nil, err
	}
	udp, err := webtransport.Listen("", webtransport.Config{PacketConn: socket})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", site)
	mux.Handle("/play", webdial.Handler(udp, ws))

	n, err := facet.Serve(game.Schema, cfg, udp, ws)
	if err != nil {
		return nil, errors.Join(err, udp.Close())
	}
	if err := game.Rules(n, bots); err != nil {
		n.Close()
		return nil, err
	}
	return &server{n, udp, &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}}, nil
}

// serve runs the game and its site until ctx ends or the site fails.
func (s *server) serve(ctx context.Context, tcp net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		served <- s.web.Serve(tcp)
		stop()
	}()
	err := errors.Join(s.net.Run(ctx), s.web.Close())
	if webErr := <-served; !errors.Is(webErr, http.ErrServerClosed) {
		return errors.Join(err, webErr)
	}
	return err
}
