package actors

import (
	"github.com/troupe-project/troupe/actors/browser"
	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/display"
	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/events"
	"github.com/troupe-project/troupe/actors/history"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/monitor"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/share"
	"github.com/troupe-project/troupe/actors/system"
	"github.com/troupe-project/troupe/actors/terminal"
	"github.com/troupe-project/troupe/internal/home"
)

// Config says which services run, and how.
type Config struct {
	Home home.Dir
	URL  string
	// ExitWhenUnused ends the server once it runs no browser and no shell.
	ExitWhenUnused bool
	// Cluster is nil for a server on its own.
	Cluster *cluster.Node

	RunBrowsers  bool
	RunTerminals bool

	Browser  browser.Config
	Terminal terminal.Config
	History  history.Config
	System   system.Config
}

// starter starts a service under the root.
type starter func(service msg.Service, produce func(*kit.Self) kit.Actor) kit.Ref

// startServices starts each service after those that it uses.
func (c Config) startServices(start starter) {
	feed := start(msg.EventFeed, events.Produce)
	past := start(msg.History, c.History.Produce)
	displays := start(msg.Displays, display.Config{Dir: c.Home.Path("displays"), Events: feed, Cluster: c.Cluster}.Produce)
	owners := map[msg.Kind]kit.Ref{msg.DisplayKind: displays}
	if c.RunBrowsers {
		c.Browser.Engine.Home = c.Home
		engines := start(engine.Service, engine.Supervisor(c.Browser.Engine))
		neighbours := browser.Neighbours{Engines: engines, Displays: displays, History: past, Events: feed, Cluster: c.Cluster}
		owners[msg.BrowserKind] = start(msg.Browsers, browser.Supervisor(c.Browser, neighbours))
	}
	if c.RunTerminals {
		c.Terminal.Home = c.Home
		neighbours := terminal.Neighbours{Displays: displays, History: past, Events: feed, Cluster: c.Cluster}
		owners[msg.TerminalKind] = start(msg.Terminals, terminal.Supervisor(c.Terminal, neighbours))
		c.System.Disk = string(c.Home)
		start(msg.System, c.System.Produce)
	}
	start(msg.Monitor, monitor.Config{Browsers: owners[msg.BrowserKind]}.Produce)
	start(msg.Shares, share.Config{DB: c.History.DB, Owners: owners, Events: feed}.Produce)
}
