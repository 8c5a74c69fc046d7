package api

import "github.com/troupe-project/troupe/actors/msg"

// StaticFile names a file that pages load.
type StaticFile struct {
	Folder string `json:"-" path:"folder"`
	File   string `json:"-" path:"file"`
}

// The web pages. They hold no data, so they need no token; the calls they make do.
var (
	Page = declare[msg.None, msg.Content](serverGroup, Operation{
		Name: "page", Summary: "Get the page of the address: a terminal, a display, a browser's live view, or the dashboard.",
		Open: true, Produces: []string{"text/html"}, Routes: []string{"GET /"},
	})
	Reference = declare[msg.None, msg.Content](serverGroup, Operation{
		Name: "reference", Summary: "Get the page that shows this document.",
		Open: true, Produces: []string{"text/html"}, Routes: []string{"GET /docs"},
	})
	PageFile = declare[StaticFile, msg.Content](serverGroup, Operation{
		Name: "pageFile", Summary: "Get a script, style sheet or image of the pages.",
		Open: true, Produces: []string{"text/javascript", "text/css", "image/svg+xml"}, Routes: []string{"GET /static/{folder}/{file}"},
	})
)
