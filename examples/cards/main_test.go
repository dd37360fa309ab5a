package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
)

func newRoom(t *testing.T) *room {
	g, err := newGame(rand.New(rand.NewPCG(3, 4)))
	require.NoError(t, err)
	r := &room{game: g}
	_, err = r.sit("Alice")
	require.NoError(t, err)
	return r
}

func TestTheGameChecksOut(t *testing.T) {
	require.NoError(t, play(rand.New(rand.NewPCG(1, 2))))
}

func TestAnExposedDeckFailsTheCheck(t *testing.T) {
	r := newRoom(t)
	require.NoError(t, r.srv.SetNetworked(r.deck, filter.All))
	require.NoError(t, r.replicate())
	require.ErrorContains(t, r.check(), "Alice should hold")
}

func TestNoRefSurvivesAShuffle(t *testing.T) {
	r := newRoom(t)
	alice, seen := r.viewers[0], map[globalid.Ref]bool{}
	for range 3 {
		r.move(16, r.deck, r.table)
		require.NoError(t, r.replicate())
		for card := range Face.All(alice.world) {
			ref, _ := alice.client.GetServerEntity(card)
			seen[ref] = true
		}
		require.NoError(t, r.reshuffle())
	}
	require.Len(t, seen, 3*16)
}
