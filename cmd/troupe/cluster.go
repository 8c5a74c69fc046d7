package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/etcd"
)

type clusterSettings struct {
	etcd              []string
	prefix, advertise string
	authorities       string
	lease             time.Duration
}

func (c *clusterSettings) declare(flags *pflag.FlagSet) {
	flags.StringSliceVar(&c.etcd, "etcd", nil, "`URLs` of etcd, to join a cluster")
	flags.StringVar(&c.prefix, "etcd-prefix", "/troupe", "`prefix` of this cluster's keys in etcd")
	flags.StringVar(&c.advertise, "advertise", "", "`URL` at which other nodes reach this one (default: the listen address)")
	flags.DurationVar(&c.lease, "node-lease", 10*time.Second, "how long a node may be silent before it counts as lost; its ids are free after twice that")
	flags.StringVar(&c.authorities, "cluster-ca", "", "PEM `file` of the authorities that sign the certificates of etcd and the nodes (default: the system's)")
}

func (s *settings) checkCluster() error {
	c := s.cluster
	for _, endpoint := range c.etcd {
		if !isOrigin(endpoint) {
			return errors.New("--etcd must be like http://10.0.0.5:2379, with commas between several")
		}
	}
	host, _, _ := net.SplitHostPort(s.listen)
	switch {
	case len(c.etcd) == 0:
		return nil
	case s.listen == "none" || s.actors.ExitWhenUnused:
		return errors.New("a node of a cluster needs a port, and stays while unused; leave out --etcd, or --listen none and --exit-when-unused")
	case c.advertise != "" && !isOrigin(c.advertise):
		return errors.New("--advertise must be like http://10.0.0.7:7700")
	case c.advertise == "" && (host == "" || net.ParseIP(host).IsUnspecified()):
		return fmt.Errorf("--listen %s does not say where other nodes reach this one; add --advertise, like http://10.0.0.7:7700", s.listen)
	case c.lease < 2*time.Second || c.lease%time.Second != 0:
		return errors.New("--node-lease must be whole seconds, from 2s")
	}
	return nil
}

func isOrigin(link string) bool {
	parsed, err := url.Parse(strings.TrimRight(link, "/"))
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https") &&
		*parsed == url.URL{Scheme: parsed.Scheme, Host: parsed.Host}
}

// joinCluster makes the server a node, if it is to be one.
func (s *settings) joinCluster() error {
	c := s.cluster
	if len(c.etcd) == 0 {
		return nil
	}
	transport, err := s.clusterTransport()
	if err != nil {
		return err
	}
	token := s.edge.Token
	s.edge.Peers = transport
	s.actors.Cluster, err = cluster.Join(cluster.Config{
		Etcd: etcd.New(c.etcd, transport), Prefix: strings.TrimRight(c.prefix, "/") + "/", Lease: c.lease,
		URL: strings.TrimRight(cmp.Or(c.advertise, s.actors.URL), "/"), RunFile: s.actors.Home.Path("node"),
		Token: token, Services: s.serviceNames(),
		AskToVouch: func(ctx context.Context, url string, request msg.Vouch) error {
			_, err := client.Call(ctx, client.Through(transport, url, token), api.Vouch, 0, request)
			return err
		},
	})
	return err
}

func (s *settings) serviceNames() string {
	if s.actors.RunBrowsers && s.actors.RunTerminals {
		return "browser,terminal"
	}
	return s.services[0]
}

// clusterTransport reaches etcd and other nodes, never through a proxy. It shows
// the server's own certificate to an etcd that asks for one.
func (s *settings) clusterTransport() (*http.Transport, error) {
	secure := &tls.Config{}
	if s.cluster.authorities != "" {
		pem, err := os.ReadFile(s.cluster.authorities)
		if secure.RootCAs = x509.NewCertPool(); err != nil || !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--cluster-ca takes a PEM file of certificates: %w", cmp.Or(err, errors.New("this one has none")))
		}
	}
	if s.tlsCert != "" {
		certificate, err := tls.LoadX509KeyPair(s.tlsCert, s.tlsKey)
		if err != nil {
			return nil, err
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	return &http.Transport{
		DialContext: (&net.Dialer{Timeout: s.cluster.lease / 2}).DialContext, TLSClientConfig: secure, TLSHandshakeTimeout: s.cluster.lease,
		// Idle connections are closed from this side, so that no request meets one that is closing.
		MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, DisableCompression: true,
	}, nil
}
