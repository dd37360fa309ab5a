package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuotaLimitsHandshakesAndForgetsThem(t *testing.T) {
	q := NewQuota(Limits{Conns: 10, Handshakes: 2})
	assert.False(t, q.WantsProof())
	first, err := q.Admit("192.0.2.1:1", false)
	require.NoError(t, err)
	assert.True(t, q.WantsProof())
	second, err := q.Admit("192.0.2.1:2", true)
	require.NoError(t, err)
	_, err = q.Admit("192.0.2.2:1", true)
	require.ErrorIs(t, err, errFull)

	require.NoError(t, first.Establish())
	third, err := q.Admit("192.0.2.2:1", true)
	require.NoError(t, err)

	for _, ticket := range []*Ticket{first, second, third} {
		ticket.Release()
	}
	require.NoError(t, second.Establish(), "a connection may end while it waits to be handled")
	assert.Zero(t, q.conns)
	assert.Zero(t, q.handshakes)
	assert.Empty(t, q.perAddr)
}

func TestQuotaChargesOnlyProvenAddresses(t *testing.T) {
	q := NewQuota(Limits{ConnsPerAddr: 1})
	q.exemptLoopback = true
	admit := func(client string, proven bool) error {
		_, err := q.Admit(client, proven)
		return err
	}
	require.NoError(t, admit("192.0.2.1:1", false))
	require.NoError(t, admit("192.0.2.1:1", true))
	require.ErrorIs(t, admit("[::ffff:192.0.2.1]:1", true), errAddressFull)
	require.ErrorIs(t, admit("192.0.2.1", true), errAddressFull)

	require.NoError(t, admit("[2001:db8::1]:1", true))
	require.ErrorIs(t, admit("[2001:db8::2]:1", true), errAddressFull)
	require.NoError(t, admit("[2001:db8:0:1::1]:1", true))

	for _, exempt := range []string{"127.0.0.1:1", "127.0.0.1:1", "@", "@"} {
		require.NoError(t, admit(exempt, true))
	}
}

func TestOnlyOwnAndListedOriginsPass(t *testing.T) {
	origins, err := ParseOrigins([]string{"https://*.Example.com:443", "http://localhost:*", "http://[::1]:8080"})
	require.NoError(t, err)
	for _, origin := range []string{"", "https://game.test", "https://a.example.com", "http://localhost:1", "http://[::1]:8080"} {
		assert.NoError(t, origins.Check(origin, "GAME.test:443", true), origin)
	}
	for _, origin := range []string{
		"null", "https://game.test:8443", "http://game.test", "https://game.test.other.test", "http://a.example.com",
		"https://a.example.com.other.test", "https://notexample.com", "http://localhost.other.test:1",
	} {
		assert.ErrorContains(t, origins.Check(origin, "game.test:443", true), origin)
	}
}

func TestMalformedOriginsAreNamed(t *testing.T) {
	for _, pattern := range []string{"", "*", "example.com", "https://", "https://example.com/"} {
		_, err := ParseOrigins([]string{pattern})
		assert.ErrorContains(t, err, "scheme://host", pattern)
	}
}
