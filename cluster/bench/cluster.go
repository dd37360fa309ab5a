package main

import (
	"context"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/internal/dev/bench/capacity"
)

const gatewayRole = "gateway"

func connect(helpers []capacity.Endpoint) (*cluster.Cluster, error) {
	return cluster.Connect(context.Background(), cluster.Config{URL: helpers[0].Addr})
}

// gatewayHelper is a process with n gateways, each with its own listener and connection to NATS.
func gatewayHelper(n int) capacity.Helper {
	return capacity.Helper{Role: gatewayRole, Front: true, Start: func(earlier []capacity.Endpoint) (capacity.Service, error) {
		var started gateways
		for range n {
			c, err := connect(earlier)
			if err != nil {
				return nil, err
			}
			listener, err := capacity.ListenQUIC()
			if err != nil {
				return nil, err
			}
			if _, err := c.Gateway(listener); err != nil {
				return nil, err
			}
			started = append(started, capacity.Endpoint{Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint()})
		}
		return started, nil
	}}
}

type gateways []capacity.Endpoint

func (g gateways) Endpoints() []capacity.Endpoint { return g }

// Traffic leaves the counting to NATS.
func (gateways) Traffic() (capacity.Traffic, error) { return capacity.Traffic{}, nil }

// Close says no goodbyes, since the room server has gone and this process ends next.
func (gateways) Close() {}

// roomServer is the host whose players come through gateways.
func roomServer(helpers []capacity.Endpoint) (capacity.Host, error) {
	c, err := connect(helpers)
	if err != nil {
		return capacity.Host{}, err
	}
	next := make(chan *facet.Net, 1)
	server, err := c.Serve(context.Background(), cluster.ServerConfig{
		Open: func(context.Context, *cluster.Room) (*facet.Net, error) { return <-next, nil },
	})
	return capacity.Host{Open: func(name string, n *facet.Net) error {
		next <- n
		_, err := server.Open(context.Background(), name, nil)
		return err
	}}, err
}
