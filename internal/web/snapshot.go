package web

// SnapshotOptions say how much of a page a snapshot shows.
type SnapshotOptions struct {
	Target        *Target `json:"target,omitempty" doc:"Show only this element and what is in it."`
	Interactive   bool    `json:"interactive,omitempty" doc:"Show only what can be clicked or typed in."`
	Search        string  `json:"search,omitempty" doc:"Show only lines with this text, in any case, with their row or list item and their ancestors."`
	Changes       bool    `json:"changes,omitempty" doc:"Show only what differs from the tab's last snapshot, if that was of the same document with the same options."`
	IncludeValues bool    `json:"includeValues,omitempty" doc:"Show entered text, passwords included."`
	IncludeURLs   bool    `json:"includeUrls,omitempty" doc:"Show where links lead."`
	MaxChars      int     `json:"maxChars,omitempty" rule:"min=1,max=200000" doc:"Where the text is cut, at the end of a line. Default 30000."`
	Offset        int     `json:"offset,omitempty" rule:"min=0" doc:"A nextOffset: reads on in the latest snapshot, and takes no new one."`
	Screenshot    bool    `json:"screenshot,omitempty" doc:"Add a picture of the viewport, with each control's ref drawn on it."`
}

// Snapshot is a page's accessibility tree.
type Snapshot struct {
	Text        string `json:"snapshot" doc:"YAML, with lines like: - button \"Sign in\" [ref=e5]"`
	SnapshotID  string `json:"snapshotId"`
	URL         string `json:"url"`
	Title       string `json:"title"`
	Chars       int    `json:"chars"`
	Truncated   bool   `json:"truncated" doc:"Something is left out: see nextOffset and cut."`
	NextOffset  int    `json:"nextOffset,omitempty"`
	Cut         string `json:"cut,omitempty" doc:"Why part of the page is not in the snapshot at any offset."`
	ChangesOnly bool   `json:"changesOnly,omitempty"`
	Screenshot  []byte `json:"screenshot,omitempty" doc:"A PNG."`
}
