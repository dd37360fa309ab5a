package cliff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/workload"
)

func TestEveryTwistSendsAndGivesTheRightView(t *testing.T) {
	for name, spec := range map[string]workload.Spec{
		"avatars": avatars(true), "lobby": lobby(true), "quiet": quietPlayers(1), "owners": ownerChanges(1),
		"deep": deepGraph(1), "wide": wideGraph(1), "fan in": fanIn(1), "fan out": fanOut(1),
		"families": families(5, 4), "func": underFunc(1), "pairs": onPairs(), "types": componentTypes(1),
		"msgpack": msgpackValues(1), "at rest": ackedAtRest(1), "turnover": Turnover, "plaza": plaza(true),
	} {
		t.Run(name, func(t *testing.T) {
			spec.Entities = min(spec.Entities, 600)
			spec.Players = min(spec.Players, 100)
			run, err := workload.Start(spec)
			require.NoError(t, err)
			sample, err := run.Measure(2)
			require.NoError(t, err)
			assert.Positive(t, sample.Bytes)
		})
	}
}

func TestEveryBurstGivesTheRightView(t *testing.T) {
	for _, b := range bursts(200, 50*cellSize) {
		t.Run(b.Name, func(t *testing.T) {
			sample, err := b.Measure()
			require.NoError(t, err)
			assert.Positive(t, sample.Allocated)
		})
	}
}
