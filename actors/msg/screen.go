package msg

import "time"

// ReadScreen asks for what a terminal shows.
type ReadScreen struct {
	ScreenDetail
	ScrollOffset int `json:"scroll_offset,omitempty" rule:"min=0" doc:"How many rows to scroll back."`
}

// ScreenDetail says what to give beside a screen's text.
type ScreenDetail struct {
	IncludeColors     bool  `json:"include_colors,omitempty" doc:"Also give each line with its colours, as SGR sequences."`
	IncludeHighlights *bool `json:"include_highlights,omitempty" doc:"List the text in inverse video. Default true."`
}

// Screen is what a terminal shows. Rows and columns count from 0.
type Screen struct {
	Cols            int          `json:"cols"`
	Rows            int          `json:"rows"`
	Lines           []string     `json:"lines"`
	ColoredLines    []string     `json:"colored_lines,omitempty"`
	Highlights      []ScreenText `json:"highlights" doc:"Text in inverse video, such as a menu's chosen item."`
	Cursor          ScreenCursor `json:"cursor"`
	Title           string       `json:"title"`
	IsFullscreen    bool         `json:"is_fullscreen" doc:"A program has switched to the alternate screen."`
	ScrollbackLines int          `json:"scrollback_lines"`
	Seq             uint64       `json:"seq" doc:"Grows with every output and resize."`
}

// ScreenCursor is the cursor's place.
type ScreenCursor struct {
	Row     int  `json:"row"`
	Col     int  `json:"col"`
	Visible bool `json:"visible"`
}

// ScreenText is text at a place on the screen.
type ScreenText struct {
	Row    int    `json:"row" doc:"Negative in the scrollback: -1 is just above the screen."`
	Col    int    `json:"col"`
	Length int    `json:"length" doc:"In columns."`
	Text   string `json:"text"`
}

// FindOnScreen searches a terminal's text.
type FindOnScreen struct {
	Pattern         string `json:"pattern" rule:"required,min=1,max=4096" doc:"An RE2 expression; ^ and $ match at each line."`
	Scope           string `json:"scope,omitempty" rule:"enum=screen|scrollback|all" doc:"Default screen."`
	Limit           int    `json:"limit,omitempty" rule:"min=1,max=10000" doc:"Default 100."`
	CaseInsensitive bool   `json:"case_insensitive,omitempty"`
}

// ScreenHits are the matches of a search, from the top down.
type ScreenHits struct {
	Hits      []ScreenText `json:"hits"`
	Total     int          `json:"total"`
	Truncated bool         `json:"truncated"`
}

// AwaitScreen waits for a terminal to show something, or to come to rest.
type AwaitScreen struct {
	Mode            string `json:"mode,omitempty" rule:"enum=stable|regex|either" doc:"Default regex with a pattern, else stable."`
	Pattern         string `json:"pattern,omitempty" rule:"max=4096" doc:"An RE2 expression; ^ and $ match at each line."`
	CaseInsensitive bool   `json:"case_insensitive,omitempty"`
	DebounceMs      int    `json:"debounce_ms,omitempty" rule:"min=1,max=60000" doc:"How long without output is stable. Default 100."`
	TimeoutMs       int    `json:"timeout_ms,omitempty" rule:"min=1,max=3600000" doc:"Default 5000."`
	SearchScope     string `json:"search_scope,omitempty" rule:"enum=screen|scrollback|all" doc:"Default screen."`
	ScreenDetail
}

// ScreenAwaited is how a wait ended.
type ScreenAwaited struct {
	Status    string      `json:"status" rule:"enum=stable|matched|timeout|exited"`
	Match     *ScreenText `json:"match,omitempty"`
	ElapsedMs int64       `json:"elapsed_ms"`
	Snapshot  Screen      `json:"snapshot"`
}

// DrawScreen asks for a picture of a terminal.
type DrawScreen struct {
	Format     string `json:"format,omitempty" rule:"enum=png|jpeg|jpg|gif" doc:"Default png."`
	Foreground string `json:"foreground,omitempty" doc:"The colour of plain text: a CSS name, or hex digits."`
	Background string `json:"background,omitempty"`
	FontSize   int    `json:"fontsize,omitempty" rule:"min=6,max=96" doc:"In pixels. Default 16."`
	Save       bool   `json:"save,omitempty" doc:"Also keep the picture in the folder screenshots of the server's home."`
}

// PressKeys presses one key, or several in order.
type PressKeys struct {
	Key  string   `json:"key,omitempty" doc:"A name such as enter, arrow_up, f2 or ctrl+c, or one character."`
	Keys []string `json:"keys,omitempty" rule:"max=10000"`
}

// ListKeys asks for the names of keys.
type ListKeys struct{}

// KeyNames are the names that PressKeys takes.
type KeyNames struct {
	Keys      []string `json:"keys"`
	Modifiers []string `json:"modifiers" doc:"Any of these may come before a key or a character, joined by +."`
}

// PasteText pastes into a terminal.
type PasteText struct {
	Text      string `json:"text" rule:"required"`
	Bracketed *bool  `json:"bracketed,omitempty" doc:"Mark the text as pasted. Default: if the program asked for that."`
}

// UseMouse sends one mouse event, or several in order.
type UseMouse struct {
	Event  *MouseEvent  `json:"event,omitempty"`
	Events []MouseEvent `json:"events,omitempty" rule:"max=10000"`
}

// MouseEvent is something that the mouse does at a cell, counted from 0.
type MouseEvent struct {
	Type      string   `json:"type" rule:"required,enum=move|down|up|click|scroll"`
	Row       int      `json:"row" rule:"min=0"`
	Col       int      `json:"col" rule:"min=0"`
	Button    ID       `json:"button,omitempty" rule:"enum=left|middle|right|1|2|3" doc:"Default left; for move, the button that is held."`
	Direction string   `json:"direction,omitempty" rule:"enum=up|down|left|right" doc:"For scroll. Default down."`
	Amount    int      `json:"amount,omitempty" rule:"min=1,max=100" doc:"How many clicks, or steps of the wheel. Default 1."`
	Modifiers []string `json:"modifiers,omitempty" doc:"Any of shift, alt and ctrl."`
}

// InputSent says that input was queued for the program.
type InputSent struct {
	Status       string `json:"status"`
	BytesWritten int    `json:"bytes_written" doc:"0 for mouse events that the program has not asked for."`
}

// TerminalSize is a terminal's size, or a request to change it.
type TerminalSize struct {
	Cols int `json:"cols" rule:"required,min=2,max=1000"`
	Rows int `json:"rows" rule:"required,min=1,max=1000"`
}

// TerminalResized confirms a new size.
type TerminalResized struct {
	Status string `json:"status"`
	TerminalSize
}

// GetAutomation asks about one terminal's screen.
type GetAutomation struct {
	TerminalID ID `json:"-" path:"terminal_id"`
}

// Automation describes a terminal's screen without its text.
type Automation struct {
	TerminalID ID `json:"terminal_id"`
	TerminalSize
	Title           string    `json:"title"`
	IsFullscreen    bool      `json:"is_fullscreen"`
	BracketedPaste  bool      `json:"bracketed_paste"`
	MouseTracking   bool      `json:"mouse_tracking"`
	ScrollbackLines int       `json:"scrollback_lines"`
	Seq             uint64    `json:"seq"`
	ChangedAt       time.Time `json:"changed_at,omitzero"`
	Viewers         int       `json:"viewers"`
	ActiveWaiters   int       `json:"active_waiters"`
	MemoryBytes     int       `json:"memory_bytes" doc:"What the rows and the scrollback take."`
}

// GetAutomationMetrics asks about all screens.
type GetAutomationMetrics struct{}

// AutomationMetrics sums over all screens.
type AutomationMetrics struct {
	Screens         int `json:"screens"`
	Viewers         int `json:"viewers"`
	ActiveWaiters   int `json:"active_waiters"`
	ScrollbackLines int `json:"scrollback_lines"`
	MemoryBytes     int `json:"memory_bytes"`
}
