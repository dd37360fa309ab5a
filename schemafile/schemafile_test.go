package schemafile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/schemafile"
	"github.com/facet/facet/serdes"
)

// format1 is never written again: a file that a game has checked in must open for good.
const format1 = "testdata/format1.schema"

func golden(t *testing.T) (handshake.Info, string) {
	t.Helper()
	type stats struct{ Health, Speed float32 }
	unit := ecs.NewComponent[stats]("unité")
	game, err := facet.New(schema.Must(
		schema.Share(unit, schema.Delta, schema.Required, schema.Formerly("unit"), schema.OwnerWritable,
			schema.Field("Health", schema.Formerly("HP"), schema.Serdes(serdes.Bounded[float32](-0.5, 1, 8)))),
		facet.NewKind("scout", unit).Entry(), facet.NewRequest[string, int32]("buy", facet.ToServer).Entry(),
		facet.NewMessage[string]("chat", facet.BothWays).Entry(), predict.NewInput[float32]("move").Entry(),
	), facet.Config{})
	require.NoError(t, err)
	defer game.Close()
	info := game.Server().GenerateHandshake()
	text, err := os.ReadFile(format1)
	require.NoError(t, err)
	return info, strings.ReplaceAll(string(text), "\r\n", "\n")
}

func read(t *testing.T, text string) (handshake.Info, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.schema")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return schemafile.Read(path)
}

func TestAFileSurvivesGitAndEditors(t *testing.T) {
	info, text := golden(t)
	require.Equal(t, text, string(schemafile.Format(info)))
	want, err := info.MarshalWithHints()
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{
		text, wide, "\ufeff" + text, "// released in May\n" + text, strings.TrimSpace(text),
		strings.ReplaceAll(text, "\n", " \r\n"), strings.ReplaceAll(text, "\t", "  "),
	} {
		back, err := read(t, saved)
		require.NoError(t, err)
		got, err := back.MarshalWithHints()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestADamagedFileIsRefusedWithItsCause(t *testing.T) {
	_, text := golden(t)
	for want, damaged := range map[string]string{
		"cut short":         strings.TrimSuffix(text, "end\n"),
		"merge conflict":    strings.Replace(text, "\nkind", "\n<<<<<<< HEAD\nkind", 1),
		`format is "2"`:     strings.Replace(text, "schema 1", "schema 2", 1),
		"does not start":    "",
		"twice":             strings.Replace(text, "\tdelta\n", "\tdelta\n\tdelta\n", 1),
		"line 5: found":     strings.Replace(text, "(", "[", 1),
		"nested too deep":   strings.Replace(text, "(", strings.Repeat("(a", 1000), 1),
		"the end of the fi": text + text,
	} {
		_, err := read(t, damaged)
		require.ErrorIs(t, err, schemafile.ErrMalformed, want)
		assert.ErrorContains(t, err, want)
	}
}

func ExampleWrite() {
	game, _ := facet.New(schema.Must(schema.Share(ecs.NewComponent[uint16]("hp"))), facet.Config{})
	defer game.Close()
	folder, _ := os.MkdirTemp("", "schemas")
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "game.schema")

	err := schemafile.Write(path, game.Server().GenerateHandshake())

	info, _ := schemafile.Read(path)
	fmt.Println(err, game.Client().VerifyHandshake(info))
	// Output: <nil> <nil>
}

func ExampleCheck() {
	describe := func(entries ...schema.Entry) handshake.Info {
		game, _ := facet.New(schema.Must(entries...), facet.Config{})
		defer game.Close()
		return game.Server().GenerateHandshake()
	}
	for _, d := range schemafile.Check(describe(), describe(schema.Share(ecs.NewTag("burning")))) {
		fmt.Println(d.What, d.RefusesClients)
	}
	// Output: component "burning": added false
}
