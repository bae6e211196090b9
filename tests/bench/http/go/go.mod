module bench-http-go

go 1.24
