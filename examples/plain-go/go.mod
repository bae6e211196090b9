module plain-go

go 1.26
