package chart

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChartLabelsItsAxisAndItsTimes(t *testing.T) {
	var svg struct {
		Text []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(SVG([]Row{{Name: "a<b", Floor: 0.3, Facet: 12.34, Colyseus: 5678}}), &svg))
	assert.Subset(t, svg.Text, []string{"a<b", "0.1 µs", "10 ms", "12 µs", "5.7 ms", "460×"})
	assert.NotContains(t, svg.Text, "100 ms")
}
