package cluster

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/facet/facet/cluster/internal/trunk"
)

// dial connects to NATS. If the Config has no URL, it starts the embedded server first.
func (c *Cluster) dial() error {
	hosts, err := hostsOf(c.cfg.URL)
	if err != nil {
		return err
	}
	noteTrouble := func() { c.troubled.Store(new(time.Now())) }
	options := []nats.Option{
		nats.Name("facet " + c.cfg.Cell),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		// A node that hangs must be left well before a trunk's silence runs out.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(2 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.ReconnectHandler(func(*nats.Conn) { noteTrouble() }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			noteTrouble()
			if err != nil {
				c.cfg.OnError(fmt.Errorf("cluster: the connection to NATS broke: %w", err))
			}
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			c.cfg.OnError(fmt.Errorf("cluster: %w", err))
		}),
	}
	switch {
	case c.cfg.URL == "":
		if c.embedded, err = embed(c.cfg.Listen); err != nil {
			return err
		}
		options = append(options, c.embedded.options()...)
	case c.cfg.TLS != nil:
		options = append(options, nats.Secure(c.cfg.TLS.Clone()))
	case !c.cfg.Plaintext && !allLoopback(hosts):
		options = append(options, nats.Secure())
	}
	if c.cfg.Credentials != "" {
		options = append(options, nats.UserCredentials(c.cfg.Credentials))
	}
	c.nc, err = nats.Connect(c.cfg.URL, options...)
	switch {
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("cluster: NATS offers no TLS; on a trusted network, set Config.Plaintext: %w", err)
	case err != nil:
		return fmt.Errorf("cluster: connecting to NATS: %w", err)
	case c.nc.MaxPayload() < trunk.MaxBatch:
		return fmt.Errorf("cluster: NATS's max_payload is %d, and must be at least %d", c.nc.MaxPayload(), trunk.MaxBatch)
	}
	return nil
}

// hostsOf returns the hosts in a list of URLs. It refuses a URL in which part of a password could be taken
// for the host, because error messages repeat hosts.
func hostsOf(urls string) (hosts []string, err error) {
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, misuse("Config.URL is malformed; in a password, write punctuation with escapes such as %%2F")
		}
		hosts = append(hosts, u.Hostname())
	}
	return hosts, nil
}

func allLoopback(hosts []string) bool {
	return !slices.ContainsFunc(hosts, func(host string) bool { return !isLoopback(host) })
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// hangUp closes the connection to NATS, and the embedded server if there is one.
func (c *Cluster) hangUp() {
	if c.nc != nil {
		c.nc.Close()
	}
	if c.embedded != nil {
		c.embedded.close()
	}
}

// wasSteady reports whether this process has been connected to NATS for a whole Silence period. If so, a
// peer that has not been heard in that time is the one at fault.
func (c *Cluster) wasSteady() bool {
	return c.nc.IsConnected() && time.Since(*c.troubled.Load()) > c.dir.Silence()
}

// newEndpoint returns this process's end of its trunks. The endpoint receives nothing until the caller
// subscribes its Deliver method.
func (c *Cluster) newEndpoint(id trunk.ID, holds func(lease uint64) bool) *trunk.Endpoint {
	return trunk.New(trunk.Config{
		ID: id, Intake: &c.intake, Holds: holds, Silence: c.dir.Silence(),
		Publish: func(to trunk.ID, msg []byte) error { return c.nc.Publish(c.subjects.batches(to), msg) },
		Report:  func(err error) { c.cfg.OnError(fmt.Errorf("cluster: %w", err)) },
	})
}
