package api

import "github.com/troupe-project/troupe/actors/msg"

// Operations on the server itself.
var (
	Health = declare[msg.None, msg.Health](serverGroup, Operation{
		Name: "health", Summary: "Check that the server answers.", Open: true,
		Routes: []string{"GET /health", "GET /api/v1/browser/health", "GET /api/v1/terminal/health"},
	})
	Ready = declare[msg.None, msg.Health](serverGroup, Operation{
		Name: "ready", Summary: "Check that the server takes new work. It answers 503 while it drains.", Open: true,
		Routes: []string{"GET /ready"},
	})
	Prometheus = declare[msg.None, msg.Content](serverGroup, Operation{
		Name: "prometheus", Summary: "Get metrics in Prometheus's text format.", Produces: []string{"text/plain"},
		Routes: []string{"GET /metrics/prometheus", "GET /api/v1/browser/metrics/prometheus"},
	})
	Status = declare[msg.GetStatus, msg.Status](serverGroup, Operation{
		Name: "status", Summary: "Describe the running server.",
		Routes: []string{"GET /api/v1/server"},
	})
	StopServer = declare[msg.StopServer, msg.Notice](serverGroup, Operation{
		Name: "stopServer", Summary: "End every browser and shell, and exit.",
		Routes: []string{"POST /api/v1/server/stop"},
	})
	OpenAPIJSON = declare[msg.None, msg.Content](serverGroup, Operation{
		Name: "openapiJson", Summary: "Get this document as JSON.", Produces: []string{"application/json"},
		Routes: []string{"GET /openapi.json", "GET /api/v1/terminal/openapi.json"},
	})
	OpenAPIYAML = declare[msg.None, msg.Content](serverGroup, Operation{
		Name: "openapiYaml", Summary: "Get this document as YAML.", Produces: []string{"application/yaml"},
		Routes: []string{"GET /openapi.yaml", "GET /api/v1/terminal/openapi.yaml"},
	})
)
