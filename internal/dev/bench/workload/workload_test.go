package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/schema"
)

func TestOtherSizesAndModesStayExact(t *testing.T) {
	for name, spec := range map[string]Spec{
		"oblong grid": {Entities: 300, Players: 6, Moves: 30, Columns: 4, Rows: 7, EntitySteps: 9, PlayerSteps: 3},
		"unreliable":  {Entities: 300, Players: 6, Moves: 30, Position: []schema.Option{schema.Unreliable}},
		"acked":       {Entities: 300, Players: 6, Moves: 30, Position: []schema.Option{schema.Acked}, Acknowledge: true},
		"crowd":       {Entities: 300, Players: 6, Rejoin: true},
		"everything":  {Entities: 300, Players: 6, Moves: 30, Columns: 5, Rows: 4, PrivateHealth: true, HealthWrites: 9, Churn: 7},
	} {
		t.Run(name, func(t *testing.T) {
			run, err := Start(spec)
			require.NoError(t, err)
			assert.Positive(t, run.Checksum.Count)
			sample, err := run.Measure(3)
			require.NoError(t, err)
			assert.Positive(t, sample.Bytes)
		})
	}
}

func TestAClientThatMissedATickFailsTheCheck(t *testing.T) {
	run, err := Start(Spec{Entities: 10, Players: 1, Moves: 1, Apply: true})
	require.NoError(t, err)
	run.Prepare(1)
	require.ErrorContains(t, run.Check(), "should see")
	run.Tick()
	require.NoError(t, run.Check())
}

func TestAGameThatStraysFromItsRehearsalFails(t *testing.T) {
	run, err := Start(Spec{Entities: 10, Players: 1, Moves: 1, Position: []schema.Option{schema.Acked}, Acknowledge: true})
	require.NoError(t, err)
	Health.Set(run.World, run.Entities[0], 1)
	_, err = run.Measure(1)
	require.ErrorContains(t, err, "in rehearsal")
}
