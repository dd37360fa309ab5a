package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/schemaless"
	"github.com/facet/facet/wstransport"
)

const (
	// nasty would clear a screen, start a line, set a title and reverse what follows.
	nasty    = "\x1b[2J\n\u009d0;x\a\u202e\x7f\U000e0001"
	version1 = "../../replay/testdata/version1.facet"
)

type sign struct {
	Text  string
	Angle float64
}

var (
	signs = ecs.NewComponent[sign]("sign" + nasty)
	town  = schema.Must(schema.Share(signs, schema.Reliable))
)

// game is a server on this machine. A brief one shuts down soon after its first player joins.
type game struct{ addr, fingerprint, websocket string }

func host(t *testing.T, cfg facet.Config, brief bool) game {
	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	require.NoError(t, err)
	ws, err := wstransport.NewListener(wstransport.Config{})
	require.NoError(t, err)
	web := httptest.NewServer(ws)
	n, err := facet.Serve(town, cfg, ln, ws)
	require.NoError(t, err)
	e, ticks := n.World().Spawn(), 0
	signs.Set(n.World(), e, sign{nasty, math.NaN()})
	require.NoError(t, n.Server().SetNetworked(e, nil))
	n.OnTick(func(time.Duration) {
		ticks += len(n.Players())
		if brief && ticks > 15 {
			n.Close()
		}
	})
	done := make(chan error)
	go func() { done <- n.Run(t.Context()) }()
	t.Cleanup(func() {
		require.NoError(t, <-done)
		web.Close()
	})
	return game{ln.Addr().String(), "--fingerprint=" + ln.Fingerprint(), "ws://" + web.Listener.Addr().String()}
}

func requirePlain(t *testing.T, text string) {
	t.Helper()
	require.Negative(t, strings.IndexFunc(text, func(r rune) bool { return r != '\n' && r != '\r' && !unicode.IsPrint(r) }), "%q", text)
}

func facetRuns(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	require.Equal(t, status, run(t.Context(), args, &out, &errs), "%v: %s", args, &errs)
	requirePlain(t, out.String()+errs.String())
	return out.String(), errs.String()
}

func TestWatchPrintsJSONThatReadsBackExactly(t *testing.T) {
	t.Parallel()
	g := host(t, facet.Config{AllowTools: true}, true)
	out, _ := facetRuns(t, 0, "watch", g.addr, g.fingerprint, "--json")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	require.Len(t, lines, 2)
	var e event
	require.NoError(t, json.Unmarshal([]byte(lines[1]), &e))
	require.Equal(t, event{e.Time, e.Tick, "set", "0v1", "sign" + nasty, "", map[string]any{"Text": nasty, "Angle": "NaN"}}, e)
}

func TestTheScreenKeepsNamesAndValuesAsText(t *testing.T) {
	t.Parallel()
	g, j := host(t, facet.Config{AllowTools: true}, false), new(joiner)
	require.NoError(t, j.prepare(g.websocket))
	j.join.Name = nasty
	var out strings.Builder
	err := j.follow(t.Context(), func(s *schemaless.Session, _ []byte, _ bool) error {
		draw(&out, screen(s, 10))
		return io.EOF
	})
	require.ErrorIs(t, err, io.EOF)
	text := strings.NewReplacer("\x1b[H", "", "\x1b[?7l", "", "\x1b[?7h", "", "\x1b[2K", "", "\x1b[J", "").Replace(out.String())
	requirePlain(t, text)
	require.Equal(t, 3, strings.Count(text, "\n"))
	require.Equal(t, 3, strings.Count(text, `\u001b[2J`))
}

func TestWhatIsRecordedIsReplayed(t *testing.T) {
	t.Parallel()
	g, path := host(t, facet.Config{AllowTools: true}, true), filepath.Join(t.TempDir(), "town.facet")
	facetRuns(t, 0, "record", g.addr, path, g.fingerprint)
	out, _ := facetRuns(t, 0, "replay", path)
	require.Contains(t, out, `set 0v1 sign\u001b[2J`)
	out, _ = facetRuns(t, 0, "replay", path, "--summary")
	require.Contains(t, out, "1 at most; 1 spawned")
	_, errs := facetRuns(t, 1, "record", g.addr, path, g.fingerprint)
	require.Contains(t, errs, "never overwrites")
}

func TestReplayKeepsToItsTimesAndTellsOfACut(t *testing.T) {
	out, _ := facetRuns(t, 0, "replay", version1, "--from", "2s", "--to", "2.5s")
	require.Equal(t, "2.000s tick 140 spawn 0v1\n2.000s tick 140 set 0v1 unit={\"Level\":3}\n2.000s tick 140 set 0v1 x=2\n", out)

	file, err := os.ReadFile(version1)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "cut.facet")
	require.NoError(t, os.WriteFile(path, file[:len(file)-40], 0o600))
	out, errs := facetRuns(t, 1, "replay", path)
	require.Contains(t, out, "destroy 1v1")
	require.Contains(t, errs, "played 2s: replay: the recording is cut off")
}

func TestAServedRecordingCanBeWatched(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	said, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run(ctx, []string{"replay", version1, "--serve", "127.0.0.1:0"}, stdout, stdout) }()
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, errors.Join(err, said.Close()))
	words := strings.Fields(line)
	out, _ := facetRuns(t, 0, "watch", words[2], words[4], words[5])
	require.Contains(t, out, "set 0v1 likes(1v1)=5")
	require.Contains(t, out, "hide 0v1")
	require.Zero(t, <-status)
}

func TestLoadCountsBotsAndTheirRefusals(t *testing.T) {
	t.Parallel()
	ticket := filepath.Join(t.TempDir(), "ticket")
	require.NoError(t, os.WriteFile(ticket, []byte("sesame"), 0o600))
	g := host(t, facet.Config{AllowTools: true, Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
		if string(a.Hello) != "sesame" || a.Name == "facet-load-3" {
			return facet.Admission{}, facet.Refuse("not you" + nasty)
		}
		return facet.Admission{}, nil
	}}, false)
	out, errs := facetRuns(t, 1, "load", g.addr, g.fingerprint, "--hello", ticket, "--bots", "3", "--time", "3s")
	require.Contains(t, out, "2 of 3 joined, 1 failed")
	require.Contains(t, out, "round trip  median")
	require.Contains(t, errs, "loading")
	require.Contains(t, errs, "1 of the bots failed")
	require.Contains(t, errs, "not you")
}

func TestMistakesGetAPlainMessage(t *testing.T) {
	g := host(t, facet.Config{}, false)
	for want, args := range map[string][]string{
		"load takes ADDRESS":     {"load"},
		"--bots is from 1":       {"load", g.addr, "--bots", "1001"},
		"--time above 0":         {"load", g.addr, "--time", "0"},
		"at most 1h":             {"load", g.addr, "--time", "2h"},
		`no help on "nope"`:      {"help", "nope"},
		`no help on "watch me"`:  {"help", "watch", "me"},
		`unknown command "more"`: {"completion", "bash", "more"},
		`"" names no host`:       {"watch", g.addr + ","},
		"--hello: open":          {"watch", g.addr, "--hello", "no-such-file"},
		"is over the limit":      {"watch", g.addr, "--hello", os.Args[0]},
		"names no host":          {"watch", ""},
		"or an https":            {"watch", "ftp://" + g.addr},
		"Config.AllowTools":      {"watch", g.addr, g.fingerprint},
		"unknown command":        {"wach"},
		`unknown command "csh"`:  {"completion", "csh"},
		"see facet watch --help": {"watch", "--colour"},
		"not a recording":        {"replay", "main.go"},
		"need --serve":           {"replay", version1, "--delay", "1s"},
		"--to is before --from":  {"replay", version1, "--from", "2s", "--to", "1s"},
	} {
		out, errs := facetRuns(t, 1, args...)
		require.Empty(t, out)
		require.Contains(t, errs, want)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for _, command := range []string{"watch", "record", "replay", "load"} {
		out, _ := facetRuns(t, 0, command, "--help")
		require.Contains(t, out, "Examples:\n  facet "+command)
		same, _ := facetRuns(t, 0, "help", command)
		require.Equal(t, out, same)
	}
	out, _ := facetRuns(t, 0, "--version")
	require.Contains(t, out, "facet version ")
	var script strings.Builder
	require.Zero(t, run(t.Context(), []string{"completion", "bash"}, &script, io.Discard))
	require.Contains(t, script.String(), "__start_facet")
}

func TestAnyAddressOfAListWillDo(t *testing.T) {
	t.Parallel()
	dead := httptest.NewServer(http.NotFoundHandler())
	defer dead.Close()
	g := host(t, facet.Config{AllowTools: true}, true)
	out, _ := facetRuns(t, 0, "watch", "ws://"+dead.Listener.Addr().String()+", "+g.addr, g.fingerprint)
	require.Contains(t, out, "spawn 0v1")
}

func TestAHelloFileIsReadOnlyAsFarAsItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ticket")
	require.NoError(t, os.WriteFile(path, make([]byte, 16<<10), 0o600))
	hello, err := readHello(path)
	require.NoError(t, err)
	require.Len(t, hello, 16<<10)

	require.NoError(t, os.Truncate(path, 64<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = readHello(path)
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "over the limit of 16384 bytes")
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20))
}
