package api

import "github.com/troupe-project/troupe/actors/msg"

// Operations that show a browser to a person.
var (
	LiveSocket = declare[msg.WatchBrowser, msg.None](browserGroup, Operation{
		Name: "liveSocket", Summary: "Watch and control a running instance: pictures one way, input the other.", Socket: true,
		Routes: []string{"GET /live"},
	})
	Thumbnail = declare[msg.GetThumbnail, msg.Content](browserGroup, Operation{
		Name: "thumbnail", Summary: "Get a rough picture of the active tab. It neither starts the instance nor counts as use of it.",
		Produces: []string{"image/jpeg"}, Routes: []string{"GET /thumbnail"},
	})
)
