package api

import "github.com/troupe-project/troupe/actors/msg"

var (
	systemPrefixes = []string{"/api/v1/system"}
	systemGroup    = Group{Name: "system", Prefixes: systemPrefixes, Service: msg.System, Scope: ThisNode}
)

// Operations on the machine.
var (
	GetResources = declare[msg.GetResources, msg.Resources](systemGroup, Operation{
		Name: "getResources", Summary: "Measure CPU, memory, disk and network use.",
		Routes: []string{"GET /resources"},
	})
	ListProcesses = declare[msg.ListProcesses, msg.Processes](systemGroup, Operation{
		Name: "listProcesses", Summary: "List the machine's processes.",
		Routes: []string{"GET /processes"},
	})
	GetProcess = declare[msg.GetProcess, msg.ProcessDetail](systemGroup, Operation{
		Name: "getProcess", Summary: "Describe one process.",
		Routes: []string{"GET /processes/{pid}"},
	})
	ListPorts = declare[msg.ListPorts, []msg.Port](systemGroup, Operation{
		Name: "listPorts", Summary: "List listening TCP and UDP ports.",
		Routes: []string{"GET /ports"},
	})
	SignalProcess = declare[msg.SignalProcess, msg.Signalled](systemGroup, Operation{
		Name: "signalProcess", Summary: "Send a signal to processes.",
		Routes: []string{"POST /process/signal"},
	})
	FreezeProcesses = declare[msg.FreezeProcesses, msg.Signalled](systemGroup, Operation{
		Name: "freezeProcesses", Summary: "Stop processes until they are unfrozen.",
		Routes: []string{"POST /processes/freeze"},
	})
	UnfreezeProcesses = declare[msg.UnfreezeProcesses, msg.Signalled](systemGroup, Operation{
		Name: "unfreezeProcesses", Summary: "Let frozen processes run again.",
		Routes: []string{"POST /processes/unfreeze"},
	})
	Reboot = declare[msg.Reboot, msg.PowerChanging](systemGroup, Operation{
		Name: "reboot", Summary: "Restart the machine. The server needs --allow-power.",
		Routes: []string{"POST /reboot"},
	})
	PowerOff = declare[msg.PowerOff, msg.PowerChanging](systemGroup, Operation{
		Name: "powerOff", Summary: "Shut the machine down. The server needs --allow-power.",
		Routes: []string{"POST /shutdown"},
	})
)
