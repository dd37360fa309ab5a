package facet_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// rifle travels in two pieces, since Ammo has a ceiling.
type rifle struct{ Aim, Ammo int32 }

var (
	weapon  = ecs.NewComponent[rifle]("weapon")
	wielded = ecs.NewTag("wielded")
	trigger = predict.NewInput[uint8]("trigger")
)

// overtaken is a client's link whose stream can stall, as after a lost packet, while datagrams pass.
type overtaken struct {
	transport.Conn
	stalled bool
	held    []transport.Message
}

func (o *overtaken) Receive(ctx context.Context) (transport.Message, error) {
	if !o.stalled && len(o.held) > 0 {
		msg := o.held[0]
		o.held = o.held[1:]
		return msg, nil
	}
	for {
		msg, err := o.Conn.Receive(ctx)
		if err != nil || !o.stalled || msg.Datagram {
			return msg, err
		}
		o.held = append(o.held, msg)
	}
}

// armoury is a server and a client that has one entity with a rifle.
type armoury struct {
	*testing.T
	server, client *facet.Net
	link           overtaken
	entity         ecs.Entity
	// read returns the rifle as the client's game would.
	read func(ecs.Entity) (rifle, bool)
}

// rifleUses are the ways in which a Net handles a value on its way into View.
var rifleUses = map[string]struct {
	options []schema.Option
	setUp   func(a *armoury)
}{
	"plain":    {setUp: func(*armoury) {}},
	"writable": {options: []schema.Option{schema.OwnerWritable}, setUp: func(*armoury) {}},
	"predicted": {setUp: func(a *armoury) {
		for _, n := range []*facet.Net{a.server, a.client} {
			require.NoError(a, trigger.Drive(n, predict.Rig{For: wielded, State: []ecs.ID{weapon}}, func(predict.Step[uint8]) {}))
		}
	}},
	"smoothed": {setUp: func(a *armoury) {
		smoothed, err := predict.Smooth(a.client, weapon)
		require.NoError(a, err)
		a.read = smoothed.Get
	}},
}

// forEachRifleUse runs test with an entity that the client owns, and whose Ammo has the ceiling given.
func forEachRifleUse(t *testing.T, name string, ceiling filter.Input, test func(a *armoury)) {
	for useName, use := range rifleUses {
		t.Run(name+"/"+useName, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				options := append([]schema.Option{schema.Acked, schema.Field("Ammo", schema.To(ceiling))}, use.options...)
				a := newArmoury(t, schema.Must(schema.Share(weapon, options...), schema.Share(wielded, schema.Reliable), trigger.Entry()), use.setUp)
				test(a)
			})
		})
	}
}

func newArmoury(t *testing.T, s *schema.Schema, setUp func(*armoury)) *armoury {
	a, ln := &armoury{T: t}, transport.NewLoopback(transport.Limits{})
	var err error
	a.server, err = facet.Serve(s, facet.Config{}, ln)
	require.NoError(t, err)
	t.Cleanup(a.server.Close)
	a.client, err = facet.New(s, facet.Config{})
	require.NoError(t, err)
	t.Cleanup(a.client.Close)
	a.server.OnError(func(error) {}) // it is told of an input that no step reads
	a.read = func(e ecs.Entity) (rifle, bool) { return weapon.Get(a.client.View(), e) }
	setUp(a)
	require.NoError(t, a.client.BeginConnect(func(ctx context.Context, _, _ string) (_ transport.Conn, err error) {
		a.link.Conn, err = ln.Dial(ctx, "", "")
		return &a.link, err
	}, facet.Join{}))
	a.play(5)

	w := a.server.World()
	a.entity = w.Spawn()
	weapon.Set(w, a.entity, rifle{Aim: 1, Ammo: 30})
	wielded.Add(w, a.entity)
	require.NoError(t, a.server.Server().SetNetworked(a.entity, nil))
	require.NoError(t, a.server.Server().SetOwner(a.entity, a.client.Me().ID))
	require.NoError(t, a.server.Server().SetGroup("squad", filter.All))
	a.play(20)
	return a
}

func (a *armoury) play(sends int) {
	const interval = time.Second / 20
	for range sends {
		time.Sleep(interval)
		for _, n := range []*facet.Net{a.server, a.client} {
			synctest.Wait()
			require.NoError(a, n.Update(interval))
		}
	}
}

// release lets the held messages in. The client acknowledges them before the server sends again,
// which would heal a fault.
func (a *armoury) release() {
	a.link.stalled = false
	require.NoError(a, a.client.Update(time.Millisecond))
}

func (a *armoury) requireEndsAs(want rifle) {
	a.play(40)
	e, _ := a.client.ViewEntity(a.server.Ref(a.server.World(), a.entity))
	got, _ := a.read(e)
	require.Equal(a, want, got)
}

func TestAFieldComesAndGoesThoughADatagramOvertakesItsFrame(t *testing.T) {
	ceilings := []struct {
		name    string
		ceiling filter.Input
		admit   func(a *armoury, p filter.Player) error
	}{
		{"handover", filter.Owner, func(a *armoury, p filter.Player) error { return a.server.Server().SetOwner(a.entity, p) }},
		{"group", filter.Group("squad"), func(a *armoury, p filter.Player) error {
			if p == 0 {
				return a.server.Server().SetGroup("squad", filter.Only())
			}
			return a.server.Server().SetGroup("squad", p)
		}},
	}
	for _, c := range ceilings {
		for _, gains := range []bool{true, false} {
			forEachRifleUse(t, fmt.Sprint(c.name, "/gains=", gains), c.ceiling, func(a *armoury) {
				before, after, want := a.client.Me().ID, filter.Player(0), rifle{Aim: 2}
				if gains {
					before, after = after, before
					want.Ammo = 30
				}
				require.NoError(a, c.admit(a, before))
				a.play(5)

				a.link.stalled = true
				require.NoError(a, c.admit(a, after))
				a.play(1)
				weapon.Mut(a.server.World(), a.entity).Aim = 2
				a.play(1)
				a.release()
				a.requireEndsAs(want)
			})
		}
	}
}
