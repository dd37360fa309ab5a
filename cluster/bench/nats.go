package main

import (
	"errors"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/facet/facet/internal/dev/bench/capacity"
)

const natsRole = "nats"

// natsHelper is an outside NATS of one node. It is a loop's first helper.
var natsHelper = capacity.Helper{Role: natsRole, Start: func([]capacity.Endpoint) (capacity.Service, error) {
	dir, err := os.MkdirTemp("", "facet-bench-")
	if err != nil {
		return nil, err
	}
	node, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoSigs: true,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	b := broker{node, dir}
	node.Start()
	if !node.ReadyForConnections(30 * time.Second) {
		b.Close()
		return nil, errors.New("NATS did not start")
	}
	return b, nil
}}

type broker struct {
	node *server.Server
	dir  string
}

func (b broker) Endpoints() []capacity.Endpoint {
	return []capacity.Endpoint{{Addr: b.node.ClientURL()}}
}

// Traffic counts what was published, in both directions of the game and for the directory.
func (b broker) Traffic() (capacity.Traffic, error) {
	stats, err := b.node.Varz(nil)
	if err != nil {
		return capacity.Traffic{}, err
	}
	return capacity.Traffic{Messages: stats.InMsgs, Bytes: stats.InBytes}, nil
}

func (b broker) Close() {
	b.node.Shutdown()
	b.node.WaitForShutdown()
	_ = os.RemoveAll(b.dir) // it is a temporary one
}
