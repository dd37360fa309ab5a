package replay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

func TestARecordingPlaysInAGameWhoseSchemaHasChanged(t *testing.T) {
	type letter struct {
		Read bool
		Body string
	}
	place, letters := ecs.NewComponent[int16]("position"), ecs.NewComponent[letter]("note")
	scout := facet.NewKind("scout", place)
	n, err := facet.New(schema.Must(
		schema.Share(place, schema.Formerly("place")), schema.Share(letters, schema.Field("Body", schema.Formerly("Text"))),
		scout.Entry(), facet.NewMessage[bool]("chat", facet.ToServer).Entry(), // a message cannot refuse a recording
	), facet.Config{})
	require.NoError(t, err)
	defer n.Close()
	var e ecs.Entity
	scout.OnAppear(n, func(appeared ecs.Entity) { e = appeared })
	playback, err := open(t, version1Net).Play(n.Client())
	require.NoError(t, err)
	for _, second := range []int16{1, 3, 2} {
		require.NoError(t, playback.Seek(time.Duration(second)*time.Second-time.Second/2))
		at, _ := place.Get(n.View(), e)
		note, _ := letters.Get(n.View(), e)
		require.Equal(t, second, at)
		require.Len(t, note.Body, 2000)
	}
}
