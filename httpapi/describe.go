package httpapi

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
)

func serveHealth(x *exchange) error {
	service := "troupe"
	if half, ok := strings.CutPrefix(x.address.path, "/api/v1/"); ok {
		half, _, _ = strings.Cut(half, "/")
		service += "-" + half
	}
	return x.respond(msg.Health{Status: "ok", Service: service})
}

func serveOpenAPIJSON(x *exchange) error { return serveOpenAPI(x, json.Marshal) }

func serveOpenAPIYAML(x *exchange) error { return serveOpenAPI(x, yaml.Marshal) }

func serveOpenAPI(x *exchange, marshal func(any) ([]byte, error)) error {
	document, err := marshal(api.OpenAPI(x.server.operations()))
	if err != nil {
		return err
	}
	return x.respond(msg.Content{Type: x.op.Produces[0], Bytes: document})
}
