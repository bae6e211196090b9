package time

import (
	"syscall"
	_ "time/tzdata" // The sandbox has no zone files.
)

// executaLocalFromTZ sets the local zone as on Unix, and reports whether TZ is set.
func executaLocalFromTZ() bool {
	name, isSet := syscall.Getenv("TZ")
	if !isSet {
		return false
	}
	if name != "" && name[0] == ':' {
		name = name[1:]
	}
	var folders []string
	if name != "" && name[0] == '/' {
		folders = []string{""}
	}
	localLoc.name = "UTC"
	if name != "" && name != "UTC" {
		if zone, err := loadLocation(name, folders); err == nil {
			localLoc = *zone
		}
	}
	return true
}
