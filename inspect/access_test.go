package inspect

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheInspectorsOwnPageIsAnswered(t *testing.T) {
	const here, elsewhere = "127.0.0.1:5000", "192.0.2.1:5000"
	in := New(nil, Config{Hosts: []string{"Debug.example"}})
	for name, c := range map[string]struct {
		method, host, from string
		header             http.Header
		want               int
	}{
		"loopback":            {"GET", "127.0.0.1:7070", here, nil, 200},
		"localhost":           {"GET", "localhost", here, http.Header{"Origin": {"http://localhost"}}, 200},
		"IPv6":                {"GET", "[::1]:7070", "[::1]:5000", nil, 200},
		"a listed host":       {"GET", "debug.example:7070", elsewhere, nil, 200},
		"a link":              {"GET", "localhost", here, http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Dest": {"document"}}, 200},
		"a foreign host":      {"GET", "other.example:7070", here, nil, 403},
		"a look-alike host":   {"GET", "localhost.other.example", here, nil, 403},
		"no host":             {"GET", "", here, nil, 403},
		"a forged host":       {"GET", "localhost", elsewhere, nil, 403},
		"a foreign origin":    {"GET", "localhost", here, http.Header{"Origin": {"https://other.example"}}, 403},
		"another port":        {"GET", "localhost:7070", here, http.Header{"Origin": {"http://localhost:8080"}}, 403},
		"an opaque origin":    {"GET", "localhost", here, http.Header{"Origin": {"null"}}, 403},
		"another site's tag":  {"GET", "localhost", here, http.Header{"Sec-Fetch-Site": {"same-site"}, "Sec-Fetch-Dest": {"script"}}, 403},
		"anything but a read": {"POST", "localhost", here, nil, 405},
	} {
		for _, path := range []string{"/", "/api/rooms"} {
			r, w := httptest.NewRequest(c.method, path, nil), httptest.NewRecorder()
			r.Host = c.host
			r.RemoteAddr = c.from
			r.Header = c.header
			in.ServeHTTP(w, r)
			assert.Equal(t, c.want, w.Code, "%s at %s", name, path)
			assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'self'")
		}
	}
}

func TestListenStaysOnLoopback(t *testing.T) {
	in := New(nil, Config{})
	_, err := in.Listen("0.0.0.0:0")
	require.ErrorIs(t, err, ErrExposed)
	_, err = in.Listen("7070")
	require.ErrorContains(t, err, "missing port")

	s, err := in.Listen(":0")
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(s.URL(), "http://127.0.0.1:"), s.URL())
	response, err := http.Get(s.URL())
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, s.Close())
}
