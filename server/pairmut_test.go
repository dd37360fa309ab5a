package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestAPairWrittenThroughMutIsSent(t *testing.T) {
	r := inmemory.New(t, schema.Share(inmemory.Likes, schema.Reliable))
	a := r.Join()
	e := r.Spawn(nil)
	target := r.Spawn(nil)
	require.Nil(t, inmemory.Likes.Mut(r.World, e, target))
	inmemory.Likes.Set(r.World, e, target, 1)
	r.Tick()
	*inmemory.Likes.Mut(r.World, e, target) = 2
	r.Tick()
	got, _ := inmemory.Likes.Get(a.World, a.Copy(e), a.Copy(target))
	require.EqualValues(t, 2, got)
}
