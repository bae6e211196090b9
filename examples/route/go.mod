module route

go 1.24

require executa v0.0.0

replace executa => ../../guest-sdk/go
