package client_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

type (
	unitV1 struct{ HP, Gold uint8 }
	unitV2 struct {
		Shield float32
		Gold   int64
		Health int32
	}
)

var (
	oldUnit = ecs.NewComponent[unitV1]("unit")
	newUnit = ecs.NewComponent[unitV2]("soldier")
	renamed = []schema.Option{schema.Formerly("unit"), schema.Field("Health", schema.Formerly("HP"))}
)

// hosting is a server with one player, who owns its one entity.
type hosting struct {
	*server.Server
	world  *ecs.World
	player filter.Player
	entity ecs.Entity
}

func hostWith(t *testing.T, entries ...schema.Entry) *hosting {
	t.Helper()
	h := &hosting{world: ecs.NewWorld()}
	h.Server = server.New(h.world, schema.Must(entries...), server.Config{Epoch: 1})
	h.player = h.AddPlayer()
	h.entity = h.world.Spawn()
	require.NoError(t, h.SetNetworked(h.entity, nil))
	require.NoError(t, h.SetOwner(h.entity, h.player))
	return h
}

// admit sends the handshake as bytes.
func (h *hosting) admit(t *testing.T, c *client.Client) {
	t.Helper()
	data, err := h.GenerateHandshake().MarshalWithHints()
	require.NoError(t, err)
	var info handshake.Info
	require.NoError(t, info.UnmarshalBinary(data))
	require.NoError(t, c.AdaptTo(info))
	require.NoError(t, h.MarkPlayerReady(h.player))
}

func (h *hosting) sendTo(c *client.Client) (err error) {
	for _, buf := range h.CollectUpdates() {
		err = errors.Join(err, c.Apply(buf))
	}
	for _, buf := range h.CollectUnreliable() {
		err = errors.Join(err, c.Apply(buf))
	}
	for buf := range c.CollectUpstream() {
		err = errors.Join(err, h.ApplyUpstream(h.player, buf))
	}
	return err
}

func copyOf(t *testing.T, c *client.Client, e ecs.Entity) ecs.Entity {
	t.Helper()
	found, ok := c.GetClientEntity(globalid.Ref(e))
	require.True(t, ok)
	return found
}

func held[T any](w *ecs.World, id ecs.Component[T], e ecs.Entity) T {
	v, _ := id.Get(w, e)
	return v
}

func TestAnOlderClientFollowsANewerServerInEveryMode(t *testing.T) {
	hidden := schema.Field("Gold", schema.To(filter.Owner))
	for name, options := range map[string][]schema.Option{
		"packed":     {schema.Reliable},
		"unreliable": {schema.Unreliable, schema.Serdes(serdes.Msgpack[unitV2]())},
		"acked":      {schema.Acked, schema.Delta, schema.Serdes(serdes.Varint[unitV2]())},
		"hidden":     {schema.Reliable, schema.Delta, hidden},
	} {
		t.Run(name, func(t *testing.T) {
			extra, likes := ecs.NewComponent[unitV2]("aura"), pairs.NewRelation[int8]("likes")
			h := hostWith(t, schema.Share(newUnit, append(options, renamed...)...), schema.Share(extra, options...), schema.Share(likes, schema.Reliable))
			view := ecs.NewWorld()
			c := client.New(view, schema.Must(schema.Share(oldUnit), schema.Share(ecs.NewTag("a relic"))), client.Config{})
			h.admit(t, c)
			likes.Set(h.world, h.entity, h.entity, 1)
			other := h.world.Spawn()
			require.NoError(t, h.SetNetworked(other, nil))
			for i := range int32(4) {
				newUnit.Set(h.world, h.entity, unitV2{1, 7, i})
				extra.Set(h.world, h.entity, unitV2{Health: i})
				require.NoError(t, h.sendTo(c))
				assert.Equal(t, unitV1{uint8(i), 7}, held(view, oldUnit, copyOf(t, c, h.entity)))
			}

			newUnit.Set(h.world, h.entity, unitV2{Health: 256})
			newUnit.Set(h.world, other, unitV2{Health: 255})
			err := h.sendTo(c)
			require.ErrorIs(t, err, client.ErrBadValue)
			require.ErrorContains(t, err, "field HP: 256 is out of range")
			assert.Equal(t, unitV1{3, 7}, held(view, oldUnit, copyOf(t, c, h.entity)))
			assert.Equal(t, unitV1{HP: 255}, held(view, oldUnit, copyOf(t, c, other)))
		})
	}
}

func TestAClientKeepsItsViewOnAServerOfAnotherSchema(t *testing.T) {
	relic := ecs.NewTag("relic")
	view := ecs.NewWorld()
	own := []schema.Entry{schema.Share(oldUnit, schema.Reliable, schema.Field("HP", schema.To(filter.Owner))), schema.Share(relic, schema.Reliable)}
	c := client.New(view, schema.Must(own...), client.Config{})
	access.Of[*access.Client](c).ReturnDeleted = true
	c.OnRemoved(oldUnit, func(ecs.Entity) { t.Error("the unit stays") })
	var kept ecs.Entity
	for round, options := range [][]schema.Option{nil, {schema.Delta, schema.Field("Gold", schema.To(filter.Owner))}, {}, nil} {
		h := hostWith(t, own...)
		if options != nil {
			h = hostWith(t, schema.Share(newUnit, slices.Concat(options, renamed, []schema.Option{schema.Reliable})...))
		}
		for range 10 * round { // a full state of the same epoch must be newer than the last frame
			require.NoError(t, h.sendTo(c))
		}
		oldUnit.Set(h.world, h.entity, unitV1{uint8(round), 9})
		newUnit.Set(h.world, h.entity, unitV2{1, 9, int32(round)})
		relic.Add(h.world, h.entity)
		h.admit(t, c)
		require.NoError(t, h.sendTo(c))
		kept = cmp.Or(kept, copyOf(t, c, h.entity))
		assert.Equal(t, unitV1{uint8(round), 9}, held(view, oldUnit, kept))
		assert.Equal(t, options == nil, relic.Has(view, kept))
	}
}

func TestCustomIDsAreMatchedByName(t *testing.T) {
	slot, view := ecs.NewComponent[int8]("slot"), ecs.NewWorld()
	wide := ecs.NewComponent[int32]("slot")
	door, seat := view.Spawn(), view.Spawn()
	doorID := globalid.NewCustomID("door", func(*globalid.Context) (ecs.Entity, bool) { return door, true })
	c := client.New(view, schema.Must(schema.Share(slot)), client.Config{})
	require.NoError(t, c.RegisterCustomID(doorID))
	client.HandleCustom(c, slot, func(n int8) (ecs.Entity, bool) { return seat, n == 5 })

	h := hostWith(t, schema.Share(ecs.NewTag("added")), schema.Share(wide, schema.Reliable))
	altarID := globalid.NewCustomID("altar", func(*globalid.Context) (ecs.Entity, bool) { return 0, false })
	require.NoError(t, errors.Join(h.RegisterCustomID(altarID), h.RegisterCustomID(doorID)))
	altar, chair := h.world.Spawn(), h.world.Spawn()
	wide.Set(h.world, chair, 5)
	require.NoError(t, errors.Join(h.SetNetworked(altar, nil), h.SetNetworked(chair, nil)))
	require.NoError(t, errors.Join(h.SetCustom(h.entity, doorID), h.SetCustom(altar, altarID), h.SetCustom(chair, globalid.By(wide))))
	h.admit(t, c)
	require.NoError(t, h.sendTo(c))
	assert.Equal(t, door, copyOf(t, c, h.entity))
	assert.Equal(t, seat, copyOf(t, c, chair))
	assert.NotContains(t, []ecs.Entity{door, seat}, copyOf(t, c, altar))
	number, err := c.EncodeComponent(slot)
	require.NoError(t, err)
	assert.Equal(t, 2, number)
}

func TestFormerlyAndRequiredCountOnlyWhenAdapting(t *testing.T) {
	plain := hostWith(t, schema.Share(newUnit)).GenerateHandshake()
	hinted := hostWith(t, schema.Share(newUnit, append(renamed, schema.Required)...))
	require.NoError(t, hinted.VerifyHandshake(plain))
	want, _ := plain.MarshalBinary()
	got, _ := hinted.GenerateHandshake().MarshalBinary()
	assert.Equal(t, want, got)

	err := client.New(ecs.NewWorld(), nil, client.Config{}).AdaptTo(hinted.GenerateHandshake())
	require.ErrorIs(t, err, handshake.ErrMismatch)
	require.ErrorContains(t, err, `component "soldier": nothing here, "required" at the peer`)

	_, err = schema.New(schema.Share(newUnit, renamed...), schema.Share(oldUnit))
	require.ErrorIs(t, err, schema.ErrDuplicate)
	_, err = schema.New(schema.Share(newUnit, schema.Field("Health", schema.Formerly("Gold"))))
	require.ErrorContains(t, err, "still a field")
}

func ExampleClient_AdaptTo() {
	type before struct{ HP uint8 }
	type after struct{ Shield, Health int32 }
	oldStats, newStats := ecs.NewComponent[before]("stats"), ecs.NewComponent[after]("stats")

	world := ecs.NewWorld()
	updated := schema.Must(schema.Share(newStats, schema.Reliable, schema.Field("Health", schema.Formerly("HP"))))
	srv := server.New(world, updated, server.Config{})
	e := world.Spawn()
	newStats.Set(world, e, after{Shield: 5, Health: 80})
	_ = srv.SetNetworked(e, nil)

	cl := client.New(ecs.NewWorld(), schema.Must(schema.Share(oldStats)), client.Config{})
	client.OnChanged(cl, oldStats, func(_ ecs.Entity, v before) { fmt.Println(v.HP) })
	if err := cl.AdaptTo(srv.GenerateHandshake()); err != nil {
		fmt.Println("please update:", err)
	}
	full, _ := srv.GetFull(srv.AddPlayer())
	_ = cl.ApplyFull(full)
	// Output: 80
}
