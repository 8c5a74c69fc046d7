package api

import (
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/web"
)

// The agent loop: observe, act, wait.
var (
	Snapshot = declare[msg.TakeSnapshot, msg.Snapshot](browserGroup, Operation{
		Name: "snapshot", Summary: "Read the tab as an accessibility tree, with refs to act on.", Routes: getOrPost("/snapshot"),
	})
	Act = declare[msg.Act, msg.Done](browserGroup, Operation{
		Name: "action", Summary: "Click, fill, type or otherwise act on an element, once it is ready.", Routes: []string{"POST /action"},
	})
	Wait = declare[msg.Wait, msg.Done](browserGroup, Operation{
		Name: "wait", Summary: "Wait for an element's state, some text, a URL or a load state.", Routes: []string{"POST /wait"},
	})
	Batch = declare[msg.Batch, msg.Done](browserGroup, Operation{
		Name: "batch", Summary: "Run actions and waits in order, stopping at the first failure.", Routes: []string{"POST /batch"},
	})
	Elements = declare[msg.FindElements, web.Elements](browserGroup, Operation{
		Name: "elements", Summary: "Count and describe the elements that match a target, or list the page's controls.", Routes: getOrPost("/elements"),
	})
)
