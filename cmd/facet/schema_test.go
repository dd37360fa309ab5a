package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/schemafile"
)

func schemaFile(t *testing.T, entries ...schema.Entry) string {
	t.Helper()
	game, err := facet.New(schema.Must(entries...), facet.Config{})
	require.NoError(t, err)
	defer game.Close()
	path := filepath.Join(t.TempDir(), "game.schema")
	require.NoError(t, schemafile.Write(path, game.Server().GenerateHandshake()))
	return path
}

func TestSchemaCheckSaysWhatOldClientsAndRecordingsGet(t *testing.T) {
	type before struct{ HP, Luck uint8 }
	type after struct{ Health, Mana int32 }
	unit := schema.Share(ecs.NewComponent[before]("unit" + nasty))
	older := schemaFile(t, unit, facet.NewMessage[string]("chat", facet.ToServer).Entry())
	out, _ := facetRuns(t, 0, "schema", "show", older)
	assert.Contains(t, out, "codec(struct(HP(uint8), Luck(uint8)))")
	assert.Contains(t, out, `component "facet.owner"`)

	soldier := schema.Share(ecs.NewComponent[after]("soldier"), schema.Delta, schema.Formerly("unit"+nasty), schema.Field("Health", schema.Formerly("HP")))
	out, _ = facetRuns(t, 0, "schema", "check", older, schemaFile(t, soldier))
	for _, want := range []string{
		`renamed to "soldier"`, "value.HP renamed to Health", "value.HP: uint8 becomes int32", "value.Mana added",
		"value.Luck removed\n  old clients: it is zero\n  old recordings: it is skipped", "nothing becomes delta", `message "chat": removed`,
	} {
		assert.Contains(t, out, want)
	}

	out, errs := facetRuns(t, 1, "schema", "check", older, schemaFile(t, unit, facet.NewMessage[bool]("chat", facet.ToServer).Entry()))
	assert.Contains(t, out, "string becomes bool\n  old clients: REFUSED\n  old recordings: not affected")
	assert.Contains(t, errs, "old clients would be refused")
	_, errs = facetRuns(t, 1, "schema", "check", older, schemaFile(t, unit, schema.Share(ecs.NewTag("new"), schema.Required)))
	assert.Contains(t, errs, "old clients and old recordings would be refused")
	facetRuns(t, 1, "schema", "chekc")
}
