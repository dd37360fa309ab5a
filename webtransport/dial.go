//go:build !js

package webtransport

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/quic-go/quic-go"
	wt "github.com/quic-go/webtransport-go"

	"github.com/facet/facet/internal/carrier/quicport"
)

func dial(ctx context.Context, address string, cfg Config) (*carrier, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	addr := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
	conn, socket, err := quicport.Dial(ctx, addr, quicport.WebProtocol, cfg.quic())
	if err != nil {
		return nil, err
	}
	c := &carrier{conn: conn, socket: socket}
	// webtransport-go waits for the response whatever becomes of ctx.
	stop := context.AfterFunc(ctx, func() { quicport.Abort(conn, 0, "") })
	c.session, c.header, err = upgrade(ctx, conn, address)
	if !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		c.Abort(0, "")
		return nil, err
	}
	return c, nil
}

func upgrade(ctx context.Context, conn *quic.Conn, address string) (*wt.Session, http.Header, error) {
	client, err := new(wt.Transport).NewClientConn(conn)
	if err != nil {
		return nil, nil, translate(conn, err)
	}
	response, session, err := client.Dial(ctx, address, nil) //nolint:bodyclose // the body is the session
	switch {
	case err == nil:
		return session, response.Header, nil
	case response != nil:
		return nil, nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return nil, nil, translate(conn, err)
}
