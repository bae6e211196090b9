module executa

go 1.24
