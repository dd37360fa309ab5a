package server_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

// gainedAt is an access.Sight. It holds, by player and entity index, the tick at which a value came.
type gainedAt map[filter.Player]map[uint32]uint64

func (g gainedAt) Restarted(p filter.Player) { g[p] = map[uint32]uint64{} }

func (g gainedAt) Gained(p filter.Player, indexes []uint32, tick uint64) {
	for _, index := range indexes {
		if g[p][index] == 0 {
			g[p][index] = tick
		}
	}
}

func (g gainedAt) Lost(p filter.Player, indexes []uint32) {
	for _, index := range indexes {
		delete(g[p], index)
	}
}

func TestASightHearsExactlyWhatEachClientHas(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, schema.Share(x, mode, schema.Serdes(counting(new(int)))))
		inside := access.Of[access.Server](r.Server)
		heard := gainedAt{}
		inside.WatchSight(store.KeyOf(x).Def, heard)
		players := []*inmemory.Player{r.Join(), r.Join(), r.Join()}
		es := crowd(r, x, 6)
		random := rand.New(rand.NewPCG(1, uint64(mode)))
		change := func() {
			e, p := &es[random.IntN(len(es))], players[random.IntN(len(players))]
			switch random.IntN(10) {
			case 0:
				r.World.Delete(*e)
				*e = spawn(r, x, 1)
			case 1:
				r.Must(r.SetNetworked(*e, filter.Except(p.ID)))
			case 2:
				r.Must(r.SetFilter(*e, x, filter.Except(p.ID)))
			case 3:
				x.Remove(r.World, *e)
			case 4:
				r.PausePlayer(p.ID)
			case 5:
				p.Receive(r.Full(p))
			case 6:
				inside.Hold(p.ID)
			case 7:
				r.Must(r.MarkPlayerReady(p.ID))
			default:
				x.Set(r.World, *e, random.Int32N(4)-1) // the codec refuses -1
			}
		}
		for tick := uint64(1); tick <= 1000; tick++ {
			r.SetTick(tick)
			for range 3 {
				change()
			}
			r.Tick()
			r.Faults()
			for _, p := range players {
				has := 0
				for local := range x.All(p.World) {
					ref, _ := p.GetServerEntity(local)
					require.Contains(t, heard[p.ID], store.Entity(ref).Index(), "tick %d", tick)
					has++
				}
				require.Len(t, heard[p.ID], has, "tick %d", tick)
			}
		}
	})
}

func TestASightHearsTheTickOfTheFrameThatGivesAValue(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable))
	heard := gainedAt{}
	access.Of[access.Server](r.Server).WatchSight(store.KeyOf(x).Def, heard)
	a := r.Join()
	r.Tick()
	r.SetTick(5)
	e := spawn(r, x, 1)
	r.Tick()
	require.Equal(t, gainedAt{a.ID: {store.Entity(e).Index(): 5}}, heard)
}

func TestPlayerIDsCanStartAboveANumber(t *testing.T) {
	r := inmemory.New(t)
	access.Of[access.Server](r.Server).StartPlayersAbove(1000)
	require.Equal(t, filter.Player(1001), r.AddPlayer())
}
