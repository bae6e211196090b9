module bench-http-server

go 1.24
