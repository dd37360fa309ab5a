package main

import (
	"context"
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/facet/facet/cluster"
)

// monitor serves the health checks and the metrics. The gateway is shutting down once running has ended.
func monitor(running context.Context, ping func(context.Context) error, stats func() cluster.GatewayStats) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(to chan<- prometheus.Metric) { collect(stats(), to) }),
	)
	healthy := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") } // the asker may have gone
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if running.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		} else if err := ping(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			healthy(w, r)
		}
	})
	return mux
}

func collect(s cluster.GatewayStats, to chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name string, value uint64, help string) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("facet_gateway_"+name, help, nil, nil), kind, float64(value))
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	send(gauge, "players", uint64(s.Players), "Connections that are joined to a room.")
	send(counter, "routed_total", s.Routed, "Connections joined to a room.")
	send(counter, "matched_total", s.Matched, "Connections redirected to a room that a server matched them with.")
	send(counter, "refused_total", s.Refused, "Connections that the gateway turned away after their handshake.")
	send(counter, "breaks_total", s.Breaks, "Times that a gap, silence or a lost lease ended the links to a room.")
	send(counter, "received_messages_total", s.MessagesReceived, "NATS messages from rooms.")
	send(counter, "sent_messages_total", s.MessagesSent, "NATS messages to rooms.")
	send(counter, "received_bytes_total", s.BytesReceived, "Payload of the NATS messages from rooms.")
	send(counter, "sent_bytes_total", s.BytesSent, "Payload of the NATS messages to rooms.")
}
