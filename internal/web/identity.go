// Package web is the vocabulary of browsing that the API and the drivers share.
// Its types appear in requests and answers, so they carry the API's tags.
package web

// Viewport is the emulated size of a page, in CSS pixels.
type Viewport struct {
	Width             int     `json:"width" rule:"required,min=1,max=16384"`
	Height            int     `json:"height" rule:"required,min=1,max=16384"`
	DeviceScaleFactor float64 `json:"deviceScaleFactor,omitempty" rule:"min=0.1,max=10" doc:"Device pixels in a CSS pixel; 1 by default."`
}

// Geolocation is the position that pages are told.
type Geolocation struct {
	Latitude  float64 `json:"latitude" rule:"required,min=-90,max=90"`
	Longitude float64 `json:"longitude" rule:"required,min=-180,max=180"`
	Accuracy  float64 `json:"accuracy,omitempty" rule:"min=0" doc:"In metres."`
}

// Identity is how a browser presents itself. An empty field leaves the
// browser's own value.
type Identity struct {
	UserAgent   string       `json:"userAgent,omitempty" doc:"User-agent string; client hints follow it."`
	Locale      string       `json:"locale,omitempty" doc:"BCP 47 language tag, such as en-GB."`
	TimezoneID  string       `json:"timezoneId,omitempty" doc:"IANA time zone, such as Europe/London."`
	Geolocation *Geolocation `json:"geolocation,omitempty" doc:"Position reported to pages, which are allowed to read it."`
}
