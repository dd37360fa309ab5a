//go:build unix

package faulttest

import (
	"context"
	"flag"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/cluster/internal/directory"
)

const (
	// shortLease still lets a busy machine stall a process for four seconds.
	shortLease = 12 * time.Second
	// promised is how soon a dead server's players and the directory know, at default settings.
	promised = 10 * time.Second
)

var freezeNATS = flag.Bool("freeze-nats", false, "freeze the NATS node that would be killed")

// With -v, each scenario logs how long its players waited.
func TestFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for leases to end")
	}
	// Scenarios mostly sleep, so t.Parallel would run too few at once. Each lane takes about a lease.
	var lanes sync.WaitGroup
	defer lanes.Wait()
	run := func(name string, nodes func(*testing.T) []node, lease time.Duration, scenario func(*testing.T, *cell)) {
		t.Run(name, func(t *testing.T) { scenario(t, startCell(t, nodes(t), lease)) })
	}
	lanes.Go(func() { run("NATS node lost", startNATS, 0, loseNode) })
	nodes := startNATS(t)
	shared := func(*testing.T) []node { return nodes }
	lanes.Go(func() { run("server killed", shared, 0, killServer) })
	lanes.Go(func() {
		run("gateway killed", shared, 0, killGateway)
		run("key deleted", shared, shortLease, deleteKey)
	})
	lanes.Go(func() {
		run("server frozen", shared, shortLease, freezeServer)
		run("key taken from a frozen server", shared, 0, takeKey)
	})
	t.Run("directory made by many at once", func(t *testing.T) { connectAtOnce(t, nodes) })
	run("two NATS nodes killed", startNATS, shortLease, loseQuorum)
}

// connectAtOnce has half of a new cell's members disagree with the rest, so just one half may get in.
func connectAtOnce(t *testing.T, nodes []node) {
	leases, errs := []time.Duration{time.Minute, time.Hour}, make([]error, 2*len(nodes))
	var members sync.WaitGroup
	for i := range errs {
		members.Go(func() {
			var c *cluster.Cluster
			if c, errs[i] = cluster.Connect(t.Context(), cluster.Config{URL: nodes[i/2].URL, Lease: leases[i%2]}); errs[i] == nil {
				c.Close()
			}
		})
	}
	members.Wait()
	winner := slices.Index(errs, nil) % 2
	for i, err := range errs {
		if i%2 == winner {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "was made with")
		}
	}
}

// playsOn notes who the players are. Its result waits until each hears its room again, as the same
// player with the same entities.
func playsOn(t *testing.T, players ...*player) func(since time.Time) []state {
	var before []state
	for _, p := range players {
		before = append(before, p.look(t))
	}
	return func(since time.Time) (after []state) {
		for i, p := range players {
			s := p.hears(t, since)
			assert.Equal(t, before[i].id, s.id, p.name)
			for _, other := range players {
				assert.Equal(t, before[i].entities[other.name], s.entities[other.name], "%s's copy of %s", p.name, other.name)
			}
			after = append(after, s)
			if s.breaks > 0 {
				t.Logf("%s: link lost after %v, resumed after %v", p.name, between(since, s.brokeAt), between(since, s.backAt))
			}
			t.Logf("%s: longest wait for a message %v", p.name, s.stall.Round(10*time.Millisecond))
		}
		return after
	}
}

// areTold waits until the players have lost their room, and returns when the last did.
func areTold(t *testing.T, since time.Time, players ...*player) (longest time.Duration) {
	for _, p := range players {
		s := p.ends(t)
		assert.ErrorIs(t, s.ended, facet.RoomLost, p.name)
		longest = max(longest, between(since, s.endedAt))
	}
	t.Logf("players told after %v", longest)
	return longest
}

func between(from, to time.Time) time.Duration { return to.Sub(from).Round(10 * time.Millisecond) }

func killGateway(t *testing.T, c *cell) {
	resumed := playsOn(t, slices.Concat(c.players["a"], c.players["b"])...)
	c.gateways[0].kill()
	for i, s := range resumed(time.Now()) {
		assert.Equal(t, i%2 == 0, s.breaks > 0, "only the dead gateway's players lose their links")
	}
	c.compare("a", "b")
}

func loseNode(t *testing.T, c *cell) {
	resumed, before := playsOn(t, slices.Concat(c.players["a"], c.players["b"])...), c.leases(t)
	require.Len(t, before, 2)
	require.True(t, ask[bool](t, c.nodes[0].process, "Node.Leads", "KV_"+c.bucket()))
	require.Equal(t, 3, ask[int](t, c.nodes[0].process, "Node.Clients", Nothing{}))
	if *freezeNATS {
		c.nodes[0].freeze()
	} else {
		c.nodes[0].kill()
	}
	lost := time.Now()

	until(t, func(collect *assert.CollectT) {
		assert.Equal(t, before, c.leases(collect), "a listing that succeeds is whole")
	})
	t.Logf("listed after %v", between(lost, time.Now()))
	resumed(lost)
	var room cluster.Listing
	until(t, func(collect *assert.CollectT) { // a server that stalls for a second is passed over
		var err error
		room, err = c.JoinOrCreate(t.Context(), cluster.Rule{Pool: "new"})
		assert.NoError(collect, err)
	})
	t.Logf("JoinOrCreate worked after %v", between(lost, time.Now()))
	c.fill(room)

	time.Sleep(time.Until(lost.Add(directory.DefaultLease))) // a lease that was not renewed has ended
	if *freezeNATS {
		c.nodes[0].wake() // it still takes itself for the leader, and its keys have expired
		time.Sleep(directory.Timing(directory.DefaultLease).Renewal())
	}
	before[room.Name] = room.Lease
	assert.Equal(t, before, c.leases(t))
	c.compare("a", "b", room.Name)
	assert.Zero(t, c.history(t, "a").LeasesLost+c.history(t, "b").LeasesLost)
}

func killServer(t *testing.T, c *cell) {
	require.Contains(t, c.leases(t), "a")
	c.servers["a"].kill()
	killed := time.Now()
	until(t, func(collect *assert.CollectT) {
		_, err := c.Create(t.Context(), "a", nil)
		assert.Error(t, err, "the lease has not ended")
		assert.ErrorIs(collect, err, cluster.ErrTaken)
	})
	until(t, func(t *assert.CollectT) { assert.Equal(t, map[string]uint64{"b": c.rooms["b"].Lease}, c.leases(t)) })
	unlisted := between(killed, time.Now())
	assert.Less(t, unlisted, promised)
	assert.Less(t, areTold(t, killed, c.players["a"]...), promised)

	room := c.retake("a")
	t.Logf("unlisted after %v, created again after %v", unlisted, between(killed, time.Now()))
	c.fill(room)
	c.compare("a", "b")
}

func freezeServer(t *testing.T, c *cell) {
	c.servers["a"].freeze()
	areTold(t, time.Now(), c.players["a"]...)
	// These are sent to the old owner, which finds their hellos when it wakes.
	late := []*player{c.join("a", 0), c.join("a", 1)}
	succeed(t, c, late)
	for _, p := range late {
		assert.Zero(t, p.look(t).heard, p.name)
	}
}

// takeKey wakes an owner whose clock says that its lease holds, before the gateways would have given
// it up. Only its lease's revision keeps it from being heard.
func takeKey(t *testing.T, c *cell) {
	c.servers["a"].freeze()
	c.deleteKey("a")
	succeed(t, c, c.players["a"])
}

// succeed has server b take room a from its frozen owner, and then wakes that.
func succeed(t *testing.T, c *cell, stranded []*player) {
	old, room := c.rooms["a"], c.retake("a")
	require.Equal(t, "b", room.Server)
	opened := c.history(t, "b").Opened[room.Lease]
	c.fill(room) // each gateway now knows of it
	c.servers["a"].wake()
	woken := time.Now()
	t.Logf("the old owner closed the room %v after waking", between(woken, c.closes(old)))
	areTold(t, opened, stranded...)
	for _, p := range stranded {
		assert.Less(t, p.look(t).heard.Sent, opened.UnixNano(), "%s heard the old owner", p.name)
	}
	assert.Equal(t, room.Lease, c.leases(t)["a"], "the old owner has left the key alone")
	c.compare("a", "b")
}

func deleteKey(t *testing.T, c *cell) {
	c.deleteKey("a")
	areTold(t, time.Now(), c.players["a"]...)
	c.closes(c.rooms["a"])
	c.fill(c.retake("a"))
	c.compare("a", "b")
}

// loseQuorum leaves the directory's leader alone. It still carries traffic, and answers reads.
func loseQuorum(t *testing.T, c *cell) {
	players := slices.Concat(c.players["a"], c.players["b"])
	resumed := playsOn(t, players...)
	require.Len(t, c.leases(t), 2) // which starts a watch while that is possible
	c.nodes[1].kill()
	c.nodes[2].kill()
	killed := time.Now()
	resumed(killed)
	c.compare("a", "b")

	time.Sleep(time.Until(killed.Add(directory.Timing(shortLease).Silence())))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := c.Rooms(ctx)
	assert.ErrorIs(t, err, cluster.ErrUnavailable, "servers that cannot write are not taken for dead")

	areTold(t, killed, players...)
	for _, p := range players {
		assert.Less(t, p.look(t).heard.Sent, killed.Add(shortLease).UnixNano(), "%s was served after its room's key had expired", p.name)
	}
	c.closes(c.rooms["a"])
	c.closes(c.rooms["b"])
}
