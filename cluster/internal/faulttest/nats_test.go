//go:build unix

package faulttest

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Node is the role of a NATS node.
type Node struct{ nats *server.Server }

type NodeConfig struct{ Name, Dir, Routes string }

type NodeAddresses struct{ URL, Route string }

func (n *Node) Start(cfg NodeConfig, at *NodeAddresses) (err error) {
	n.nats, err = server.NewServer(&server.Options{
		ServerName: cfg.Name, Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true,
		JetStream: true, StoreDir: cfg.Dir, Routes: server.RoutesFromStr(cfg.Routes),
		Cluster: server.ClusterOpts{Name: "faults", Host: "127.0.0.1", Port: server.RANDOM_PORT},
	})
	if err != nil {
		return err
	}
	n.nats.Start()
	if !n.nats.ReadyForConnections(patience) {
		return errors.New("NATS did not start")
	}
	*at = NodeAddresses{n.nats.ClientURL(), "nats://" + n.nats.ClusterAddr().String()}
	return nil
}

// Peers is 0 except at JetStream's leader.
func (n *Node) Peers(_ Nothing, peers *int) error {
	*peers = len(n.nats.JetStreamClusterPeers())
	return nil
}

func (n *Node) Leads(stream string, leads *bool) error {
	*leads = n.nats.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream)
	return nil
}

// Clients counts the connections that package cluster has made.
func (n *Node) Clients(_ Nothing, clients *int) error {
	list, err := n.nats.Connz(nil)
	if err == nil {
		*clients = len(slices.DeleteFunc(list.Conns, func(c *server.ConnInfo) bool { return !strings.HasPrefix(c.Name, "facet") }))
	}
	return err
}

type node struct {
	*process
	NodeAddresses
}

// startNATS returns a cluster of three nodes.
func startNATS(t *testing.T) (nodes []node) {
	// JetStream wants a route even of the first node, whose peers have no ports yet.
	nobody, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { nobody.Close() })
	routes := []string{"nats://" + nobody.Addr().String()}
	for i := range 3 {
		cfg := NodeConfig{Name: strconv.Itoa(i), Dir: t.TempDir(), Routes: strings.Join(routes[min(i, 1):], ",")}
		p := spawn(t)
		nodes = append(nodes, node{p, ask[NodeAddresses](t, p, "Node.Start", cfg)})
		routes = append(routes, nodes[i].Route)
	}
	until(t, func(t *assert.CollectT) {
		assert.True(t, slices.ContainsFunc(nodes, func(n node) bool { return ask[int](t, n.process, "Node.Peers", Nothing{}) == len(nodes) }))
	})
	return nodes
}

// leaderFirst returns the nodes, beginning with the one that leads a stream.
func leaderFirst(t *testing.T, nodes []node, stream string) []node {
	var i int
	until(t, func(t *assert.CollectT) {
		i = slices.IndexFunc(nodes, func(n node) bool { return ask[bool](t, n.process, "Node.Leads", stream) })
		assert.NotEqual(t, -1, i, "%s has no leader", stream)
	})
	return slices.Concat(nodes[i:], nodes[:i])
}
