package api

import "github.com/troupe-project/troupe/actors/msg"

// Operations on a tab.
var (
	Browse = declare[msg.Browse, msg.Navigation](browserGroup, Operation{
		Name: "browse", Summary: "Load a URL, in a new tab unless tabId names one.", Routes: getOrPost("/browse"),
	})
	Back = declare[msg.Back, msg.Navigation](browserGroup, Operation{
		Name: "back", Summary: "Go back in the tab's history.", Routes: getOrPost("/back"),
	})
	Forward = declare[msg.Forward, msg.Navigation](browserGroup, Operation{
		Name: "forward", Summary: "Go forward in the tab's history.", Routes: getOrPost("/forward"),
	})
	Reload = declare[msg.Reload, msg.Navigation](browserGroup, Operation{
		Name: "reload", Summary: "Load the tab's page again.", Routes: getOrPost("/reload"),
	})
	Eval = declare[msg.Eval, msg.Evaluation](browserGroup, Operation{
		Name: "eval", Summary: "Run a script in the tab. A POST's body may be the bare script.", Routes: getOrPost("/eval"),
	})
	HTML = declare[msg.GetHTML, msg.Content](browserGroup, Operation{
		Name: "html", Summary: "Read the tab's document as HTML.", Routes: []string{"GET /html"},
		Produces: []string{"text/html"},
	})
	Text = declare[msg.GetText, msg.Content](browserGroup, Operation{
		Name: "text", Summary: "Read the tab's visible text, plain or as Markdown.", Routes: []string{"GET /text"},
		Produces: []string{"text/plain", "text/markdown"},
	})
	Screenshot = declare[msg.Screenshot, msg.Content](browserGroup, Operation{
		Name: "screenshot", Summary: "Draw the tab as an image.", Routes: getOrPost("/screenshot"),
		Produces: []string{"image/png", "image/jpeg", "application/json"},
	})
	PDF = declare[msg.PDF, msg.Content](browserGroup, Operation{
		Name: "pdf", Summary: "Print the tab as a PDF.", Routes: getOrPost("/pdf"),
		Produces: []string{"application/pdf"},
	})
)
