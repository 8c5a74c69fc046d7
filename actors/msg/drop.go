package msg

import "io"

// DropFiles sends small files to a terminal in one request.
type DropFiles struct {
	Ctx   string     `json:"ctx,omitempty" doc:"How the files were given, such as drop or paste. It has no effect."`
	Items []DropItem `json:"items" rule:"required,min=1"`
}

// DropItem is a file, or a folder of items.
type DropItem struct {
	Name  string     `json:"name" rule:"required"`
	B64   []byte     `json:"b64,omitempty"`
	Dir   bool       `json:"dir,omitempty"`
	Items []DropItem `json:"items,omitempty"`
}

// Dropped lists the files and folders whose paths were pasted.
type Dropped struct {
	Paths []string `json:"paths"`
}

// BeginDrop starts a drop whose files follow in slices.
type BeginDrop struct{}

// OpenDrop names an unfinished drop.
type OpenDrop struct {
	Drop  string `json:"drop" rule:"required"`
	Token string `json:"token" rule:"required" doc:"The drop's own token. The access token goes in the header."`
}

// UploadSlice adds to a file of a drop.
type UploadSlice struct {
	OpenDrop
	Path    string    `json:"path" rule:"required" doc:"Relative, with / between folders, which are made as needed."`
	Offset  int64     `json:"offset,omitempty" rule:"min=0" doc:"At most the size so far."`
	Dir     bool      `json:"dir,omitempty" doc:"Make a folder in place of a file."`
	Content io.Reader `json:"-" body:"stream"`
}

// Uploaded is a file's size so far, which is the offset of its next slice.
type Uploaded struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// CommitDrop finishes a drop, and pastes its paths.
type CommitDrop struct{ OpenDrop }
