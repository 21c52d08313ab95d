(block (_) @statement)
[(match_arm) (const_item) (static_item) (enum_variant)] @statement
