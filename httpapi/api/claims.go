package api

import "github.com/troupe-project/troupe/actors/msg"

// OpenTab claims a named tab.
var OpenTab = declare[msg.OpenTab, msg.Tab](browserGroup, Operation{
	Name: "openTab", Summary: "Claim a named tab, and open it if need be. tab=NAME then addresses it.", Routes: []string{"POST /tab/open"},
})
