package cluster

import (
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/facet/facet/cluster/internal/trunk"
)

// subjects builds the names of a cell's NATS subjects, and is their common prefix. A subject holds a
// random ID and never a room's name.
type subjects string

func (s subjects) batches(to trunk.ID) string { return string(s) + ".batch." + to.String() }
func (s subjects) open(to trunk.ID) string    { return string(s) + ".open." + to.String() }
func (s subjects) seat(to trunk.ID) string    { return string(s) + ".seat." + to.String() }
func (s subjects) ping(to trunk.ID) string    { return string(s) + ".ping." + to.String() }
func (s subjects) match() string              { return string(s) + ".match" }
func (s subjects) owners() string             { return string(s) + ".owner" }

// subscriptions is a set of NATS subscriptions that are closed together.
type subscriptions []*nats.Subscription

// add subscribes handle to a subject. If group is not empty, it joins that queue group.
func (s *subscriptions) add(c *Cluster, subject, group string, handle nats.MsgHandler) error {
	sub, err := c.nc.QueueSubscribe(subject, group, handle)
	if err != nil {
		return fmt.Errorf("cluster: subscribing to %s: %w", subject, err)
	}
	*s = append(*s, sub)
	return nil
}

func (s subscriptions) close() {
	for _, sub := range s {
		_ = sub.Unsubscribe() // fails only if it has ended already
	}
}
