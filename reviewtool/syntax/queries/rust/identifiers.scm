[(identifier) (field_identifier) (shorthand_field_identifier) (type_identifier)] @name
