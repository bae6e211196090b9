module probes

go 1.24
