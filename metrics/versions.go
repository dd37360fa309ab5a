package metrics

import (
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// maxVersions bounds the versions that ever get a label of their own, since a client may claim any.
const maxVersions = 32

// versions is the gauge of players by version. A version that nobody is on has no series.
type versions struct {
	desc *prometheus.Desc

	mu      sync.Mutex
	players map[uint32]int // of the first maxVersions that were seen
	other   int
}

func newVersions() *versions {
	const help = "Players, by the version of the game that they have."
	return &versions{desc: prometheus.NewDesc(namespace+"_version_players", help, []string{"version"}, nil), players: map[uint32]int{}}
}

// replace takes one game's earlier counts out of the sums, and puts its present ones in.
func (v *versions) replace(was, now map[uint32]int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for version, players := range was {
		v.add(version, -players)
	}
	for version, players := range now {
		v.add(version, players)
	}
}

func (v *versions) add(version uint32, players int) {
	if _, labelled := v.players[version]; labelled || len(v.players) < maxVersions {
		v.players[version] += players
	} else {
		v.other += players
	}
}

// Describe implements prometheus.Collector.
func (v *versions) Describe(descs chan<- *prometheus.Desc) { descs <- v.desc }

// Collect implements prometheus.Collector.
func (v *versions) Collect(metrics chan<- prometheus.Metric) {
	for label, players := range v.byLabel() {
		if players > 0 {
			metrics <- prometheus.MustNewConstMetric(v.desc, prometheus.GaugeValue, float64(players), label)
		}
	}
}

func (v *versions) byLabel() map[string]int {
	v.mu.Lock()
	defer v.mu.Unlock()
	counts := map[string]int{"other": v.other}
	for version, players := range v.players {
		counts[strconv.FormatUint(uint64(version), 10)] = players
	}
	return counts
}
