package msg

import "github.com/troupe-project/troupe/internal/web"

// The vocabulary of browsing, under names that clients can import.
type (
	Action          = web.Action
	Address         = web.Address
	Condition       = web.Condition
	Cookie          = web.Cookie
	Dialog          = web.Dialog
	DialogPolicy    = web.DialogPolicy
	Element         = web.Element
	Elements        = web.Elements
	File            = web.File
	Geolocation     = web.Geolocation
	Identity        = web.Identity
	LoadState       = web.LoadState
	OriginStorage   = web.OriginStorage
	Point           = web.Point
	Proxy           = web.Proxy
	Query           = web.Query
	Rect            = web.Rect
	RequestRules    = web.RequestRules
	SnapshotOptions = web.SnapshotOptions
	StorageItem     = web.StorageItem
	StorageState    = web.StorageState
	Target          = web.Target
	Viewport        = web.Viewport
	World           = web.World
)
