[(identifier) (type_identifier)] @name
