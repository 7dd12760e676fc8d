module vetbox

go 1.24
