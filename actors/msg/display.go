package msg

// ListDisplays asks for each Display.
type ListDisplays struct{}

// Display is an X display of this server.
type Display struct {
	Number   int    `json:"display"`
	Name     string `json:"name" doc:"The value of DISPLAY."`
	State    string `json:"state" doc:"running, or idle until a program or viewer connects."`
	PID      int    `json:"pid,omitempty" doc:"The X server's."`
	Desktop  string `json:"desktop,omitempty"`
	Restarts int    `json:"restarts"`
	URL      string `json:"url"`
}

// StopDisplay ends a display's X server, and with it the programs that draw on it.
type StopDisplay struct {
	Number int `json:"-" path:"display" rule:"min=0,max=65535"`
}

// ViewDisplay asks for a DisplayView.
type ViewDisplay struct {
	Start   *bool  `json:"start,omitempty" doc:"false refuses a display that is not running, instead of starting it."`
	Desktop string `json:"desktop,omitempty" doc:"The desktop to start it with. Default: a small window manager."`
}

// WatchDisplay opens a display's WebSocket.
type WatchDisplay struct {
	ViewDisplay
	Readonly bool `json:"readonly,omitempty" doc:"Show the screen and take no input."`
}

// DisplayView is a running display.
type DisplayView struct {
	Display
	// Socket is where the edge reaches its VNC server.
	Socket string `json:"-"`
}
