package webtransport

import (
	"context"
	"syscall/js"
	"time"

	"github.com/facet/facet/internal/carrier/certhash"
	"github.com/facet/facet/internal/carrier/jsapi"
	"github.com/facet/facet/transport"
)

// Config configures [Dialer]. The zero value works. The fields are those of the native Config.
type Config struct {
	Fingerprint      string
	Limits           transport.Limits
	HandshakeTimeout time.Duration
}

const (
	// maxIncomingDatagrams is how many the browser holds for us. Chromium's default is one.
	maxIncomingDatagrams = 256
	// maxOutgoingDatagrams is how many it may hold unsent, as quic-go does.
	maxOutgoingDatagrams = 32
	// maxDatagramAge is how long it holds one of those, in milliseconds.
	maxDatagramAge = 500
)

type object = map[string]any

func dial(ctx context.Context, address string, cfg Config) (*carrier, error) {
	url, err := jsapi.URL(address)
	if err != nil {
		return nil, err
	}
	options := object{"requireUnreliable": true, "congestionControl": "low-latency"}
	if cfg.Fingerprint != "" {
		hashes, err := certhash.ParseList(cfg.Fingerprint)
		if err != nil {
			return nil, err
		}
		var trusted []any
		for _, hash := range hashes {
			trusted = append(trusted, object{"algorithm": "sha-256", "value": jsapi.Array(hash[:])})
		}
		options["serverCertificateHashes"] = trusted
	}
	session, err := jsapi.New("WebTransport", url, options)
	if err != nil {
		return nil, err
	}
	session.Get("ready").Call("catch", jsapi.Ignore)
	c := newCarrier(session, url.Get("host").String())
	if err := c.open(ctx); err != nil {
		c.Abort(0, "")
		return nil, err
	}
	return c, nil
}

func (c *carrier) open(ctx context.Context) error {
	if _, err := jsapi.Await(ctx, c.session.Get("ready")); err != nil {
		return err
	}
	datagrams := c.session.Get("datagrams")
	// Each limit has had two names.
	datagrams.Set("incomingHighWaterMark", maxIncomingDatagrams)
	datagrams.Set("incomingMaxBufferedDatagrams", maxIncomingDatagrams)
	datagrams.Set("outgoingHighWaterMark", maxOutgoingDatagrams)
	datagrams.Set("outgoingMaxBufferedDatagrams", maxOutgoingDatagrams)
	datagrams.Set("outgoingMaxAge", maxDatagramAge)
	c.datagramsIn = datagrams.Get("readable").Call("getReader")
	c.datagramsOut = writable(datagrams).Call("getWriter")

	out, err := jsapi.Await(ctx, c.session.Call("createUnidirectionalStream"))
	if err != nil {
		return err
	}
	c.out = out.Call("getWriter")
	context.AfterFunc(c.life, onPageHide(c.endStream))
	return nil
}

// endStream tells the server that the page has gone, behind all that was written. Firefox would
// keep the session open, and answer its keep-alives, until it next collected garbage.
func (c *carrier) endStream() { c.out.Call("close").Call("catch", jsapi.Ignore) }

// writable returns the stream of outgoing datagrams, which the standard has moved from a
// property to a method.
func writable(datagrams js.Value) js.Value {
	if stream := datagrams.Get("writable"); stream.Truthy() {
		return stream
	}
	return datagrams.Call("createWritable")
}
