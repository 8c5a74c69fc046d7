package api

import "github.com/troupe-project/troupe/actors/msg"

// Operations for the command line and for agents.
var (
	ReleaseServer = declare[msg.ReleaseServer, msg.ServerReleased](serverGroup, Operation{
		Name: "releaseServer", Summary: "Exit now, if the server has --exit-when-unused and runs no browser and no shell.",
		Routes: []string{"POST /api/v1/server/release"},
	})
	RunCommand = declare[msg.Opaque, msg.Content](serverGroup, Operation{
		Name: "runCommand", Summary: "Run a `troupe browser` or `troupe terminal` command for that program, over the Unix socket. The format is its own, and may change.",
		Routes: []string{"POST /api/v1/server/command"}, MaxBody: MaxJSONBody, Produces: []string{"application/octet-stream"},
	})
	MCP = declare[msg.Opaque, msg.Content](serverGroup, Operation{
		Name: "mcp", Summary: "Speak the Model Context Protocol, over its streamable HTTP transport.",
		Routes: []string{"POST /mcp", "DELETE /mcp"}, MaxBody: MaxJSONBody, Produces: []string{"application/json"},
	})
)
