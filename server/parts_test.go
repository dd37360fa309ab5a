package server

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// These tests run each part with no Server.

var health = ecs.NewComponent[int32]("health")

// state is what the parts work on: a world that shares health, and three synced players in slots 0 to 2.
type state struct {
	world     *store.World
	graph     *graph.Graph
	catalog   *catalog.Catalog
	seq       sequence
	roster    roster
	entities  entities
	tracks    tracks
	audiences audiences
	graves    graves
}

func newState(mode schema.Mode) *state {
	st := &state{world: (*store.World)(ecs.NewWorld()), graph: graph.New(), seq: sequence{current: 1}}
	st.catalog = catalog.New(schema.Must(schema.Share(health, mode)))
	st.entities = entities{world: st.world, graph: st.graph}
	st.audiences.init(st.graph)
	st.tracks.addFromSchema(st.world, st.catalog, st.graph.All, func(ceiling *graph.Node, _ filter.Input) *graph.Node { return ceiling })
	st.tracks.start()
	for range 3 {
		p, slot := st.graph.AddPlayer()
		st.roster.add(filter.Player(p), slot)
		st.roster.markReady(slot)
		st.roster.setSynced(slot, true)
	}
	return st
}

func (st *state) health() *track { return st.tracks.byNumber[1].tracks[0] }

func (st *state) spawn(value int32) store.Entity {
	e := st.world.Spawn()
	health.Set((*ecs.World)(st.world), ecs.Entity(e), value)
	return e
}

func (st *state) only(players ...graph.Player) *graph.Node {
	return st.graph.Intern(st.graph.Literal(players, false))
}

// put moves an item that was in no audience into one, as the binder would.
func (st *state) put(t *track, row uint32, viewers *graph.Node, mode schema.Mode) audienceID {
	id := st.audiences.get(viewers, viewers, mode)
	st.audiences.all[id].put(t, row, true)
	st.audiences.refresh()
	st.entities.used.Add(row, t.index)
	t.items.At(row).now = id
	return id
}

func (st *state) encoder() *encoder {
	en := newEncoder(&st.seq, &names{world: st.world, catalog: st.catalog})
	return &en
}

func (st *state) parse(t *testing.T, buf []byte) []wire.Section {
	t.Helper()
	var frame wire.Frame
	require.NoError(t, frame.Parse(buf, st.tracks.shape))
	return frame.Sections
}

func inSlots(slots ...uint32) (set bitset.Players) {
	for _, slot := range slots {
		set.Listed.Put(slot, true)
	}
	return set
}

func slotsOf(set bitset.Players) []uint32 {
	return slices.DeleteFunc([]uint32{0, 1, 2}, func(slot uint32) bool { return !set.Has(slot) })
}

func TestTheRosterCountsOnlySyncedPlayers(t *testing.T) {
	r := &newState(schema.Reliable).roster
	r.setSynced(2, false)
	assert.Equal(t, []uint32{2}, r.waiting.AppendMembers(nil))

	some, _ := r.among(inSlots(2))
	assert.False(t, some)
	some, all := r.among(inSlots(1, 2))
	assert.True(t, some)
	assert.False(t, all)
	_, all = r.among(inSlots(2).Not())
	assert.True(t, all)
}

func TestTheBinderAndVisibilityAgreeOnWhoMeetsAllConditions(t *testing.T) {
	st := newState(schema.Reliable)
	e := st.spawn(7)
	holdNode(st.graph, &st.entities.records.At(e.Index()).filter, st.only(1, 2))
	m := st.health().share.marks.At(e.Index())
	m.mode = schema.Once
	holdNode(st.graph, &m.filter, st.only(2, 3))
	st.entities.stale.Add(e.Index())

	bn := binder{
		world: st.world, graph: st.graph, seq: &st.seq, roster: &st.roster, entities: &st.entities,
		tracks: &st.tracks, audiences: &st.audiences, graves: &st.graves,
	}
	require.True(t, bn.rebind())
	require.False(t, bn.rebind(), "nothing is stale any more")
	st.audiences.refresh()
	a := st.audiences.all[st.health().items.Get(e.Index()).now]
	assert.Equal(t, []uint32{1}, slotsOf(a.node.Value))
	assert.Equal(t, schema.Once, a.mode)

	v := visibility{world: st.world, graph: st.graph, entities: &st.entities, tracks: &st.tracks}
	for p, want := range map[filter.Player]schema.Mode{1: unmarked, 2: schema.Once, 3: unmarked} {
		mode, _ := v.ofValue(p, e, store.KeyOf(health))
		assert.Equal(t, want, mode, "player %d", p)
	}
}

func TestTheComparerTellsNothingToThoseWhoKeepAMovedEntity(t *testing.T) {
	st := newState(schema.Reliable)
	entities := st.tracks.all[existence]
	row := st.spawn(7).Index()
	before := st.only(1, 2)
	entities.items.At(row).told = st.audiences.get(before, before, schema.Reliable)
	st.put(entities, row, st.only(2, 3), schema.Reliable)
	st.audiences.commit()
	entities.moved.Add(row)
	st.tracks.pending = []*track{entities}

	cm := comparer{world: st.world, seq: &st.seq, roster: &st.roster, tracks: &st.tracks, audiences: &st.audiences, graves: &st.graves}
	b := cm.compare()
	told := map[news][]uint32{}
	for _, g := range b.groups[1:] {
		k := b.buckets[g.first]
		assert.Equal(t, []uint32{row}, b.rows[k.start:k.end])
		told[g.news] = slotsOf(g.players)
	}
	assert.Equal(t, map[news][]uint32{lost: {0}, gained: {2}}, told)
	assert.Empty(t, cm.compare().groups[1:], "the journal is empty")
}

func TestTheEncoderGivesEachKindOfNewsItsSection(t *testing.T) {
	st := newState(schema.Reliable)
	rows := []uint32{st.spawn(7).Index(), st.spawn(8).Index()}
	en := st.encoder()
	header := st.seq.header(wire.Update)
	header.Seq, header.After = 2, 1
	buf := header.Append(nil)
	buf = en.appendNews(buf, st.tracks.all[existence], rows, destroyed)
	buf = en.appendNews(buf, st.health(), rows, changed)
	buf = en.appendNews(buf, st.health(), nil, lost)

	sections := st.parse(t, append(buf, wire.End))
	require.Len(t, sections, 2)
	assert.Equal(t, wire.Destroy, sections[0].Op)
	assert.Equal(t, wire.Set, sections[1].Op)
	assert.Equal(t, rows, sections[1].IDs)
	assert.Equal(t, []byte{7, 0, 0, 0, 8, 0, 0, 0}, sections[1].Values)
}

func TestTheOutboxGivesEachPlayerOnlyItsChunks(t *testing.T) {
	st := newState(schema.Reliable)
	for slot := range st.roster.players {
		st.roster.players[slot].last = 1
	}
	stamp := wire.Header{Kind: wire.Update, Seq: 2, After: 1}
	var o outbox
	o.reset(3, stamp)
	o.wide = []byte("AB")
	o.narrow = []byte("c")
	o.route(span{0, 1}, bitset.Players{Open: true}, st.roster.synced)
	o.route(span{1, 2}, inSlots(0).Not(), st.roster.synced)
	o.route(span{0, 1}, inSlots(2), st.roster.synced)
	copy(o.due, st.roster.synced)
	o.seal()

	got := map[filter.Player]string{}
	o.fanOut(&st.roster, func(p filter.Player, frame []byte) bool {
		got[p] = string(frame[len(stamp.Append(nil)) : len(frame)-1])
		return true
	})
	assert.Equal(t, map[filter.Player]string{1: "A", 2: "AB", 3: "ABc"}, got)
}

func TestDatagramsRepeatAnAckedWriteToItsViewerAlone(t *testing.T) {
	st := newState(schema.Acked)
	dg := datagrams{
		maxDatagram: defaultMaxDatagram, maxInFlight: defaultMaxInFlight,
		world: st.world, seq: &st.seq, roster: &st.roster, entities: &st.entities, tracks: &st.tracks,
		audiences: &st.audiences, encoder: st.encoder(), pager: pager{audiences: &st.audiences},
	}
	for slot := range uint32(3) {
		dg.addPlayer(slot)
		st.roster.players[slot].last = st.seq.current
	}
	row := st.spawn(7).Index()
	id := st.put(st.health(), row, st.only(2), schema.Acked)
	dg.itemEntered(st.health(), row)
	dg.placeItems()
	st.health().items.At(row).told = id
	st.audiences.commit()
	collect := func() (to []filter.Player) {
		st.seq.current++
		dg.plan()
		dg.deliver(func(p filter.Player, buf []byte) bool {
			assert.Equal(t, []byte{7, 0, 0, 0}, st.parse(t, buf)[0].Values)
			to = append(to, p)
			return true
		})
		return to
	}

	assert.Empty(t, collect(), "the stream brought the value")
	assert.Empty(t, dg.takeWrites(st.health(), bitset.Sparse{bitset.Single(row)}), "the stream need not hear of it")
	assert.Equal(t, []filter.Player{2}, collect())
	assert.Equal(t, []filter.Player{2}, collect(), "nothing has been acknowledged")
	dg.restart(1)
	dg.hasEverything(1)
	assert.Empty(t, collect())
}

func TestHeldFaultsWaitUntilTheyAreDelivered(t *testing.T) {
	var got []error
	f := faults{onError: func(err error) { got = append(got, err) }, held: true}
	fault := errors.New("fault")
	f.report(fault)
	f.report(nil)
	assert.Empty(t, got)
	f.deliver()
	assert.Equal(t, []error{fault}, got)
}
