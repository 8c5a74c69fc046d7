package msg

// WatchBrowser opens an instance's live view.
type WatchBrowser struct {
	Readonly bool `json:"readonly,omitempty" doc:"Show the tabs and take no input."`
}

// GetThumbnail asks for a picture of the active tab.
type GetThumbnail struct{}

// LiveState is what a live view shows around the picture.
type LiveState struct {
	Target   string `json:"target"`
	Readonly bool   `json:"readonly"`
	// Running is false while a browser that crashed is being replaced.
	Running bool  `json:"running"`
	Tabs    []Tab `json:"tabs"`
	// TabID is the tab that is shown, or 0. While Following, that is the active one.
	TabID     int     `json:"tabId"`
	Following bool    `json:"following"`
	Dialog    *Dialog `json:"dialog,omitempty"`
	// Withheld says that the tab has had a page which a share may not see.
	Withheld bool `json:"withheld,omitempty"`
}

// LiveOrder is one message from a live view. Its Type says which fields count.
type LiveOrder struct {
	Type  string `json:"type"`
	TabID int    `json:"tabId"`

	// Phase is "down" or "up", or for a mouse, "move".
	Phase     string  `json:"phase"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
	Button    string  `json:"button"`
	Clicks    int     `json:"clicks"`
	DeltaX    float64 `json:"deltaX"`
	DeltaY    float64 `json:"deltaY"`
	Key       string  `json:"key"`
	Code      string  `json:"code"`
	KeyCode   int     `json:"keyCode"`
	Modifiers int     `json:"modifiers"`
	Text      string  `json:"text"`

	URL    Address `json:"url"`
	Accept bool    `json:"accept"`
}
