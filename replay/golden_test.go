package replay_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

// version1Net is RecordPlayer of a Net with goldenSchema. Like version1 it is never written again.
// In second n from 1 to 4, the player's scout is at n and has a note of 2,000 bytes that starts with
// n; its flag, a child, is deleted in the third.
const version1Net = "testdata/version1-net.facet"

type goldenNote struct {
	Text   string
	Secret int32
}

var (
	goldenPlace  = ecs.NewComponent[float64]("place")
	goldenNotes  = ecs.NewComponent[goldenNote]("note")
	goldenScout  = facet.NewKind("scout", goldenPlace, goldenNotes)
	goldenSchema = schema.Must(
		schema.Share(goldenPlace, schema.Acked, schema.Delta, schema.OwnerWritable, schema.Serdes(serdes.Quantized[float64](0.5))),
		schema.Share(goldenNotes, schema.Reliable, schema.Field("Secret", schema.To(filter.NotOwner))),
		schema.Share(pairs.ChildOf, schema.Reliable), goldenScout.Entry(),
		facet.NewMessage[string]("chat", facet.BothWays, facet.Unreliable()).Entry(),
		facet.NewRequest[string, int32]("buy", facet.ToServer).Entry(), predict.NewInput[float32]("move").Entry(),
	)
)

func TestTheGoldenFilesAreThoseOfTheFirstRelease(t *testing.T) {
	for path, want := range map[string]string{
		version1:    "96976c9bc1dc7dbd53e6fa842a3e272ba7ddfb9a89e3b0304ecd268d22c1d1a5",
		version1Net: "8885f4521b4a456ec7b045db1a805ffee1f063bf608c663be8fe07ba85e4e27d",
	} {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprintf("%x", sha256.Sum256(file)), "add a file for a new format, and leave %s alone", path)
	}
}

func TestVersion1OfANetStillPlaysIntoItsGame(t *testing.T) {
	recording := open(t, version1Net)
	require.NoError(t, recording.Err())
	require.Greater(t, recording.Keyframes(), 1)
	n, err := facet.New(goldenSchema, facet.Config{})
	require.NoError(t, err)
	defer n.Close()
	var scout ecs.Entity
	goldenScout.OnAppear(n, func(e ecs.Entity) { scout = e })
	playback, err := recording.Play(n.Client())
	require.NoError(t, err)
	requireSecond := func(second int) {
		place, _ := goldenPlace.Get(n.View(), scout)
		note, _ := goldenNotes.Get(n.View(), scout)
		require.InDelta(t, second, place, 0)
		require.Equal(t, goldenNote{Text: fmt.Sprintf("%-2000d", second)}, note)
		require.True(t, n.Client().Owns(scout))
		require.Equal(t, second < 3, len(slices.Collect(pairs.ChildOf.Sources(n.View(), scout))) == 1)
	}
	require.ErrorIs(t, playback.PlayTo(time.Hour), io.EOF)
	requireSecond(4)
	for _, second := range []int{1, 3, 2} {
		require.NoError(t, playback.Seek(time.Duration(second)*time.Second-time.Second/2))
		requireSecond(second)
	}
}
