package httpapi

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/troupe-project/troupe/actors/msg"
)

func newLatencies() *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "troupe_request_duration_seconds", Help: "Time to answer a request.",
		Buckets: prometheus.ExponentialBuckets(0.001, 3, 11),
	}, []string{"operation", "status"})
}

func (x *exchange) measure() {
	if x.op != nil {
		x.server.latencies.WithLabelValues(x.op.Name, strconv.Itoa(x.http.Response.StatusCode())).Observe(time.Since(x.http.Time()).Seconds())
	}
}

func servePrometheus(x *exchange) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(x.server.latencies, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if x.server.tree.Runs(msg.Browsers) {
		ctx, cancel := context.WithTimeout(x.server.life, x.server.config.RequestTimeout)
		defer cancel()
		answer, err := x.server.tree.Ask(ctx, msg.Browsers, 0, msg.GetMetrics{})
		if err != nil {
			return err
		}
		registry.MustRegister(browserCollectors(answer.(msg.Metrics))...)
	}
	families, err := registry.Gather()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return err
		}
	}
	return x.respond(msg.Content{Type: "text/plain; version=" + expfmt.TextVersion + "; charset=utf-8", Bytes: text.Bytes()})
}

func browserCollectors(metrics msg.Metrics) []prometheus.Collector {
	gauge := func(name, help string, value int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value) })
	}
	counter := func(name, help string, value int) prometheus.Collector {
		return prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(value) })
	}
	instances := metrics.Instances
	return []prometheus.Collector{
		gauge("troupe_instances", "Browser instances, starting and stopping ones included.", int64(instances.Total)),
		gauge("troupe_tabs", "Tabs in all instances.", int64(metrics.Tabs)),
		gauge("troupe_queue_length", "Requests that wait for room to start an instance.", int64(instances.Queued)),
		gauge("troupe_memory_available_bytes", "Memory left on the machine, or in the server's control group.", metrics.System.AvailableBytes),
		counter("troupe_instance_restarts_total", "Relaunches of an instance's browser after a crash.", instances.Restarts),
		counter("troupe_queue_refusals_total", "Requests that found the queue full, or gave up in it.", instances.Refused),
	}
}
